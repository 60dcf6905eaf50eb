// Kernel sums for the Parzen-Rosenblatt estimate: sum over i of w_i K(rho(x, x_i) / h).
#pragma once

#include <optional>

#include "core/neighbors/kernels.h"
#include "core/parallel.h"
#include "core/parzen/kernels.h"

namespace oddpoint::parzen {

// One of several Gaussians whose weighted mean is the kernel. Its width is a multiple of the
// first's.
struct Bump {
  double stretch;
  double weight;
};

struct Problem {
  ScaledView rows;
  std::optional<ScaledView> queries;  // without them, each row is judged against the others
  const double* weights = nullptr;    // at most 1; null means all 1
  Profile profile = Profile::kGaussian;
  Metric metric;
  double width = 1;      // h, in the scaled units
  double tolerance = 0;  // bound on every sum's relative error
  // What each query's sum starts from; null means 0. A larger sum allows a larger error.
  const double* starts = nullptr;
  std::vector<double> series;          // for Profile::kSeries, lowest power first
  std::vector<Bump> bumps = {{1, 1}};  // narrowest first; only sum_bulk_and_tail() takes several
  std::vector<Mirror> mirrors;         // for a Gaussian with bounds; see Folding

  const ScaledView& scored() const { return queries ? *queries : rows; }
  double weight(Index row) const { return weights == nullptr ? 1 : weights[row]; }
  double total_weight() const {
    return weights == nullptr ? static_cast<double>(rows.rows())
                              : std::accumulate(weights, weights + rows.rows(), 0.0);
  }
  double start(Index query) const { return starts == nullptr ? 0 : starts[query]; }
  bool is_compact() const {
    return profile != Profile::kGaussian && profile != Profile::kExponential;
  }
};

// The kernel as a polynomial in u^2, lowest power first. Empty if it is none.
inline std::vector<double> even_polynomial(Profile profile) {
  if (profile == Profile::kUniform) return {1};
  if (profile == Profile::kEpanechnikov) return {1, -1};
  if (profile == Profile::kBiweight) return {1, -2, 1};
  if (profile == Profile::kTriweight) return {1, -3, 3, -1};
  return {};
}

// The queries at which a compact kernel's sum is 0, and how many widths away the nearest row is.
struct EmptySums {
  Rows queries;
  Buffer gaps;
};

// A row's kernel at the row itself, which is 1 without mirrors.
double own_term(const Problem& problem, Index row);

// Writes each query's log sum plus `log_offset`, or NaN outside the runner's share.
EmptySums log_sums(const Problem& problem, double log_offset, double* sums, Runner& runner);

}  // namespace oddpoint::parzen
