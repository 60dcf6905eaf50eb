// The whole search for any model: trials, the choice among them, and when to stop.
#pragma once

#include "core/ransac/choose.h"
#include "core/ransac/trials.h"

namespace oddpoint::ransac {

struct Options {
  std::optional<double> threshold;
  std::optional<double> inlier_share;  // that the user expects
  Standards standards;
  double probability = 0.9999;
  Index max_trials = 100000;
  bool may_stop_short = true;  // of max_trials, once more trials seem not worth their time
  std::uint64_t seed = 0;
  TrialLog* log = nullptr;
};

enum class Stop {
  kExhausted,    // every sample was tried
  kProbability,  // enough trials for the smallest consensus worth finding
  kBudget,       // enough for the consensus that was found, but not for the smallest
  kTrialLimit    // not even that
};

struct Effort {
  Index trials = 0;
  Stop stop = Stop::kProbability;
  double smallest_share = 0;  // that the search was looking for
};

struct Outcome {
  Hypothesis hypothesis;  // empty if no sample could be fitted
  Band band;
  std::optional<Mixture> mixture;  // none with a given threshold
  Effort effort;
};

// Trials run on `model`. The final noise is learnt from `larger`, which is the same model on as
// many rows or more. The caller settles the result on all of its rows.
Outcome search(const Model& model, const Model& larger, const Options& options, Runner& runner);

}  // namespace oddpoint::ransac
