// Which fit is the model, when no threshold is given.
#pragma once

#include "core/ransac/objective.h"

namespace oddpoint::ransac {

// A fit to improve on, with guesses at its noise and its outliers.
struct Start {
  Hypothesis hypothesis;
  double scale;
  double outlier_rate = 1 - kMost;
};

struct Choice : Candidate {
  Consensus reference;  // the fit to all the rows that it was chosen among
};

// Chooses among the trials and some starts of its own. `all` is the fit to all rows. Any heap that
// comes to light is noted in `evidence`.
Choice choose(const Model& model, const Consensus& all, Evidence& evidence, Standards standards,
              const std::vector<Start>& trials);

// Refits the choice and learns its noise again, until the two agree. `model` may hold more rows
// than the search did.
void finish(const Model& model, Evidence evidence, Choice& choice);

}  // namespace oddpoint::ransac
