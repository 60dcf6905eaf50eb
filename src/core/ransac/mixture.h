// The model of the residuals, and its likelihood:
//
//   residual ~ (1 - outlier rate) * noise + outlier rate * background
//
// The background is a broad normal curve. It lies around the fit to all rows, called the reference,
// because an outlier owes nothing to the fit that is being judged.
#pragma once

#include "core/ransac/evidence.h"
#include "core/ransac/noise.h"

namespace oddpoint::ransac {

// EM makes most of its gain in this many steps.
constexpr int kFewSteps = 4;

struct Mixture {
  Noise noise;
  Background background;
  double inliers = 0;              // their expected count
  double freedom = 0;              // that is left to them after the fit
  double likelihood = -kInfinity;  // its log
  // The claim that all rows are inliers, where this mixture won against it.
  struct Rival {
    double chance = 0;
    double scale = 1;  // in scales of the winning noise
    double tail_freedom = kInfinity;
  } rival;

  bool has_outliers() const { return background.rate > 0; }
};

// Fits mixtures by EM, on the members of the reference.
class MixtureFitter {
 public:
  MixtureFitter(const Model& model, const Evidence& evidence, const Consensus& reference);

  double total() const { return total_; }
  double spread() const { return spread_; }

  Mixture first_guess(double scale, double outlier_rate) const;
  // Says whether the mixture came to rest within these steps.
  bool maximise(const Consensus& fit, Mixture& mixture, int steps = kMostRounds);
  // Marks the rows that the last step took for inliers, and says whether that changed the members.
  bool gather_likely(Consensus& fit) const;

 protected:
  const Marks& rows() const { return reference_.members; }

 private:
  MixtureSums expect(const Consensus& fit, Mixture& mixture);
  void update_background(const MixtureSums& sums, Mixture& mixture) const;
  double least_scale(const Consensus& fit) const;

  const Model& model_;
  const Evidence& evidence_;
  const Consensus& reference_;
  double total_ = 0;         // of the rows' counts
  double remote_total_ = 0;  // of the leverage points' counts
  double spread_ = 0;        // of the reference's residuals
  // For each row, with zeros for those that do not count.
  Buffer reference_residuals_, counts_, inlier_chances_;
  // The last trend that was used, and its positions.
  Hypothesis trend_;
  Buffer positions_;
};

}  // namespace oddpoint::ransac
