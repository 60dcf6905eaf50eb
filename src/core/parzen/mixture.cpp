#include "core/parzen/mixture.h"

#include <Eigen/LU>
#include <cmath>

#include "core/parzen/bulk.h"
#include "core/parzen/direct.h"

namespace oddpoint::parzen {
namespace {

// Below this many rows and queries for each column, the tree is as quick.
constexpr Index kFewRows = 4000;

// How far the peak reaches, in bandwidths. It weighs the cost of its pairs against more grids.
constexpr double kPeakReach = 0.7;

// This many Gaussians share the finest grid, and each coarser grid takes one more.
constexpr Index kFewestBumps = 3;

// Few rows have a sum below this share of all the weight. The tree takes those.
constexpr double kFaintShare = 4e-5;

// The default tolerance goes in equal parts to the peak, to the mixture's steps, to each Gaussian's
// own sum, and to what that sum may miss beside the others.
constexpr double kError = 1e-6 / 4;

struct Gaussian {
  double sharpness;  // s
  double weight;
};

// The trapezoid rule in log(s), widest first. Its error falls as exp(-pi^2 / step).
std::vector<Gaussian> wide_gaussians() {
  const double depth = -std::log(kError * kFaintShare);
  const double step = kPi * kPi / (depth + 2);
  // The next sharper Gaussian has faded within the peak's reach.
  double sharpness = -std::log(kError) / (kPeakReach * kPeakReach) * std::exp(-step);
  std::vector<Gaussian> gaussians;
  while (1 / (4 * sharpness) < depth + 1) {
    const double density = std::exp(-1 / (4 * sharpness)) / std::sqrt(4 * kPi * sharpness);
    gaussians.insert(gaussians.begin(), {sharpness, step * density});
    sharpness *= std::exp(-step);
  }
  return gaussians;
}

// What the Gaussians leave of the kernel, interpolated at Chebyshev's points. See Profile::kSeries.
std::vector<double> peak_series(const std::vector<Gaussian>& gaussians) {
  const auto terms = static_cast<Eigen::Index>(kSeriesTerms);
  Eigen::MatrixXd powers(terms, terms);
  Eigen::VectorXd peak(terms);
  for (Eigen::Index i = 0; i < terms; ++i) {
    const double node = std::cos(kPi * (static_cast<double>(i) + 0.5) / static_cast<double>(terms));
    for (Eigen::Index power = 0; power < terms; ++power) powers(i, power) = std::pow(node, power);
    const double u = kPeakReach * (node + 1) / 2;
    peak[i] = std::exp(-u);
    for (const auto& [sharpness, weight] : gaussians)
      peak[i] -= weight * std::exp(-sharpness * u * u);
  }
  const Eigen::VectorXd series = powers.partialPivLu().solve(peak);
  return {series.data(), series.data() + terms};
}

// Gaussians that share one grid, which is as fine as the narrowest needs.
struct Band {
  double sharpness;  // of the narrowest
  double weight;
  std::vector<Bump> bumps;
};

// Widest first. A fine grid is dear to blur, so the narrower the Gaussians, the fewer share it.
std::vector<Band> bands_of(const std::vector<Gaussian>& gaussians) {
  std::vector<Band> bands;
  for (auto next = gaussians.rbegin(); next != gaussians.rend();) {
    Band band{next->sharpness, 0, {}};
    const Index size = kFewestBumps + bands.size();
    for (; next != gaussians.rend() && band.bumps.size() < size; ++next) {
      band.bumps.push_back({std::sqrt(band.sharpness / next->sharpness), next->weight});
      band.weight += next->weight;
    }
    for (Bump& bump : band.bumps) bump.weight /= band.weight;
    bands.insert(bands.begin(), band);
  }
  return bands;
}

Problem as_gaussian(Problem problem) {
  problem.profile = Profile::kGaussian;
  problem.tolerance = std::max(problem.tolerance - 2 * kError, 0.0) / 2;
  return problem;
}

}  // namespace

bool suits_mixture(const Problem& problem) {
  return problem.profile == Profile::kExponential && suits_grid(as_gaussian(problem)) &&
         std::min(problem.rows.rows(), problem.scored().rows()) >= kFewRows * problem.rows.cols();
}

void sum_mixture(const Problem& problem, const Rows& sources, double* sums, Runner& runner) {
  const Index count = problem.scored().rows();
  const std::vector<Gaussian> gaussians = wide_gaussians();
  Problem peak = problem;
  peak.profile = Profile::kSeries;
  peak.series = peak_series(gaussians);
  peak.width *= kPeakReach;
  // A query outside the runner's share stays NaN.
  sum_directly(peak, sources, sums, runner);

  Buffer starts(count);
  Buffer found(count);
  Problem part = as_gaussian(problem);
  part.starts = starts.data();
  const std::vector<Band> bands = bands_of(gaussians);
  for (const auto& [sharpness, weight, bumps] : bands) {
    part.bumps = bumps;
    part.width = problem.width / std::sqrt(2 * sharpness);
    const double scale = 1 / (weight * static_cast<double>(bands.size()));
    for (Index query = 0; query < count; ++query) starts[query] = scale * sums[query];
    sum_bulk_and_tail(part, sources, found.data(), runner);
    for (Index query = 0; query < count; ++query) sums[query] += weight * found[query];
  }

  const double least = kFaintShare * problem.total_weight();
  Rows faint;
  for (Row query = 0; query < count; ++query) {
    if (problem.start(query) + sums[query] < least) faint.push_back(query);
  }
  if (!faint.empty()) TreeSum(problem, sources, faint, runner).sum(sums, false, runner);
}

}  // namespace oddpoint::parzen
