#include "core/ransac/mixture.h"

#include "core/ransac/tuning.h"

namespace oddpoint::ransac {
namespace {

using Sums = MixtureSums;

// EM has come to rest when a step gains less than this, which is far below any price.
constexpr double kLeastGain = 0.02;

// The mode and both scales. They pull against each other, so a few turns are taken on the sums.
void update_skewed(const Sums& sums, double freedom, Noise& noise) {
  struct Half {
    double weight, sum, squares;
    double squares_about(double at) const {
      return std::max(squares - at * (2 * sum - at * weight), kEpsilon);
    }
  };
  // In units of the left scale.
  const double unit = noise.left;
  double ratio = noise.right / unit;
  const Half left{sums[Sums::kLeftWeight], sums[Sums::kLeftSum], sums[Sums::kLeftSquares]};
  const Half right{sums[Sums::kWeight] - left.weight, (sums[Sums::kSum] - left.sum) * ratio,
                   (sums[Sums::kSquares] - left.squares) * ratio * ratio};
  double shift = 0;
  for (int turn = 0; turn < kFewSteps; ++turn) {
    ratio = std::cbrt(right.squares_about(shift) / left.squares_about(shift));
    ratio = std::clamp(ratio, 1 / kMostSkew, kMostSkew);
    shift = (left.sum * ratio * ratio + right.sum) / (left.weight * ratio * ratio + right.weight);
  }
  const double squares = left.squares_about(shift) + right.squares_about(shift) / (ratio * ratio);
  noise.mode += shift * unit;
  noise.left = std::sqrt(squares / freedom) * unit;
  noise.right = ratio * noise.left;
}

// One step of Fisher scoring for log(1 + growth), which keeps the average row's scale as it is.
void update_growth(const Sums& sums, Noise& noise) {
  const double mean_slope = sums[Sums::kSlope] / sums[Sums::kInliers];
  const double gradient = sums[Sums::kStretchSlope] - mean_slope * sums[Sums::kStretch];
  const double information = 2 * (sums[Sums::kSlopeSquares] - mean_slope * sums[Sums::kSlope]) *
                             sums[Sums::kSquares] / sums[Sums::kInliers];
  if (!(information > 0)) return;
  const double previous = noise.growth;
  const double step = std::clamp(gradient / information / (1 + previous), -1.0, 1.0);
  noise.growth = std::clamp((1 + previous) * std::exp(step) - 1, kTieTolerance, kMostGrowth);
  noise.multiply(1 / (1 + mean_slope * (noise.growth - previous)));
}

}  // namespace

MixtureFitter::MixtureFitter(const Model& model, const Evidence& evidence,
                             const Consensus& reference)
    : model_(model), evidence_(evidence), reference_(reference) {
  inlier_chances_ = counts_ = reference_residuals_ = Buffer(reference.residuals.size(), 0.0);
  for_each_marked(reference.members, [&](Index row) {
    const double residual = reference_residuals_[row] = reference.residuals[row];
    const double count = counts_[row] = evidence.counts[row];
    total_ += count;
    remote_total_ += count * evidence.remote[row];
    spread_ += count * residual * residual;
  });
  spread_ = std::sqrt(spread_ / total_);
}

// No density is finer than the data: the step in which it was recorded, or rounding error.
// Rounding to a step has a variance of a twelfth of its square.
double MixtureFitter::least_scale(const Consensus& fit) const {
  return std::max({evidence_.step / std::sqrt(12.0), evidence_.heap.step / 2,
                   model_.rounding(fit.hypothesis) / 3});
}

Mixture MixtureFitter::first_guess(double scale, double outlier_rate) const {
  Mixture mixture;
  mixture.noise.multiply(std::max(scale, least_scale(reference_)));
  const double width = std::max(spread_, kBroader * mixture.noise.scale());
  mixture.background = {0, width, outlier_rate, outlier_rate};
  return mixture;
}

// The E step, which also gives the likelihood.
Sums MixtureFitter::expect(const Consensus& fit, Mixture& mixture) {
  const Noise& noise = mixture.noise;
  if (noise.growth > 0 && noise.trend.coefficients != trend_) {
    trend_ = noise.trend.coefficients;
    positions_ = noise.trend.positions(model_);
  }
  // A lone row that neither part explains gets this density, so that it bends neither.
  const double lone =
      mixture.has_outliers() ? 1 / (std::max(spread_, noise.scale()) * std::pow(total_, 3)) : 0;
  const Sums sums = kernels().mixture_sums(
      {fit.rows, fit.residuals.data(), reference_residuals_.data(), counts_.data(),
       evidence_.remote.data(), positions_.data(), inlier_chances_.data()},
      noise, mixture.background, noise.peak(), lone);
  const double inliers = mixture.inliers = sums[Sums::kInliers];

  // The rows that define a fit are no evidence for it. As in restricted maximum likelihood, each
  // coefficient gives back one row's gain.
  const auto parameters = static_cast<double>(model_.shape().parameters);
  mixture.freedom = inliers - parameters;
  const double stretch = noise.growth > 0 ? std::sqrt(inliers / sums[Sums::kPrecision]) : 1;
  const double defining_scale = std::sqrt(noise.left) * std::sqrt(noise.right) * stretch;
  mixture.likelihood = sums[Sums::kLog2Likelihood] * std::log(2.0) -
                       total_ * std::log(noise.scale()) + parameters * std::log(defining_scale);
  if (!(inliers > parameters + 0.5)) mixture.likelihood = -kInfinity;
  return sums;
}

void MixtureFitter::update_background(const Sums& sums, Mixture& mixture) const {
  Background& background = mixture.background;
  const double outliers = std::max(sums[Sums::kBackgroundRows], kTieTolerance);
  const double share = background.rate = outliers / total_;
  // Leverage points get a rate of their own, if it is the higher one.
  const double remote = sums[Sums::kRemoteOutliers];
  background.remote_rate = std::max(remote / (remote_total_ + 1), share);
  if (background.remote_rate > share)
    background.rate = std::max(outliers - remote, kTieTolerance) / (total_ - remote_total_ + 1);

  const double offset = evidence_.is_signed ? sums[Sums::kBackgroundSum] / outliers : 0;
  const double variance = sums[Sums::kBackgroundSquares] / outliers - offset * offset;
  const double least = (kBroader + kBroaderPerShare * share) *
                       (1 + kBroaderPerFreedom / mixture.freedom) * mixture.noise.typical_scale();
  background.centre += offset * background.width;
  background.width = std::max(background.width * std::sqrt(std::max(variance, 0.0)), least);
}

bool MixtureFitter::maximise(const Consensus& fit, Mixture& mixture, int steps) {
  Noise& noise = mixture.noise;
  const double least = least_scale(fit);
  for (double previous = -kInfinity;; previous = mixture.likelihood) {
    const Sums sums = expect(fit, mixture);
    if (mixture.likelihood == -kInfinity || !(std::abs(mixture.likelihood - previous) > kLeastGain))
      return true;
    if (--steps == 0) return false;

    const double freedom = mixture.freedom;
    if (noise.is_skewed) {
      update_skewed(sums, freedom, noise);
    } else {
      noise.multiply(std::sqrt(sums[Sums::kSquares] / freedom));
    }
    if (noise.growth > 0) update_growth(sums, noise);
    noise.left = std::max(noise.left, least);
    noise.right = std::max(noise.right, least);
    if (mixture.has_outliers()) update_background(sums, mixture);
  }
}

bool MixtureFitter::gather_likely(Consensus& fit) const {
  Marks marks(fit.residuals.size() / kTileRows);
  // A row is left out if it is most likely an outlier.
  kernels().mark_band(inlier_chances_.data(), fit.rows, 1 - kMost, marks.data());
  marks = without(reference_.members, marks);
  fit.size = count_marked(marks);
  fit.members.swap(marks);
  return fit.members != marks;
}

}  // namespace oddpoint::ransac
