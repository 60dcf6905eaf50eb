// The one objective that compares fits when no threshold is given. It is the mixture's log
// likelihood, less a price for each freedom of the noise, less a margin for setting rows aside.
#pragma once

#include "core/ransac/mixture.h"
#include "core/ransac/tuning.h"

namespace oddpoint::ransac {

// What the caller asks of a consensus.
struct Standards {
  LeastSize least;
  bool is_normal = false;     // the noise has one scale, no skew and light tails
  bool is_even = false;       // it has one scale, as the caller's weights already follow its spread
  bool owes_margin = true;    // false if the caller tests a minority itself
  bool shows_misfit = false;  // even in a small sample
};

struct Candidate {
  Consensus fit;
  Mixture mixture;
  double value = -kInfinity;

  Band band(const Model& model) const {
    return mixture.noise.band(model, fit, mixture.inliers, mixture.has_outliers());
  }
};

class Objective : public MixtureFitter {
 public:
  Objective(const Model& model, const Evidence& evidence, const Consensus& reference,
            const Standards& standards);

  double value(const Mixture& mixture) const;
  // The further margin that outliers owe against `rival`, which takes all rows for inliers.
  double doubt(const Candidate& candidate, const Mixture& rival) const;
  // Would a bend in the trend bring the candidate's outliers within its noise, and keep its
  // inliers?
  bool is_tangent(const Candidate& candidate) const;
  // Adds the freedoms of the noise one by one, as long as they earn their price. `scale` is that of
  // the candidate's inliers under normal noise.
  void free_noise(Candidate& candidate, double scale);

 private:
  double price(const Mixture& mixture) const;

  Standards standards_;
  bool may_be_skewed_;
  double parameters_;  // of a linear function of the predictors
  double price_;       // of one parameter
  double margin_rows_;
  std::optional<Projection> onto_predictors_;
};

}  // namespace oddpoint::ransac
