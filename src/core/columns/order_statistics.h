// Selection by rank, without sorting.
#pragma once

#include "core/matrix.h"

namespace oddpoint {

// The positions of the values with these ranks (from 0, ascending). Values must not be NaN.
Rows positions_at_ranks(const double* values, Index count, const std::vector<Index>& ranks);

Rows sorted_positions(const double* values, Index count);

// Quantiles, interpolated between neighbouring ranks. The `skipped` smallest values do not count.
std::vector<double> quantiles(const double* values, Index count,
                              const std::vector<double>& probabilities, Index skipped = 0);

inline double median(const double* values, Index count) {
  return quantiles(values, count, {0.5})[0];
}

}  // namespace oddpoint
