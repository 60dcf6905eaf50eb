// Where values fall among sorted ones.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/matrix.h"

namespace oddpoint {

// Writes the log of the share of `sorted` that is at least each value less `slack`, and at least
// the share of one. NaN stays as it is.
inline void log_shares_above(const double* sorted, Index size, const double* values, Index count,
                             double slack, double* out) {
  Buffer logs(size + 1);
  for (Index below = 0; below <= size; ++below)
    logs[below] =
        std::log(static_cast<double>(std::max<Index>(size - below, 1)) / static_cast<double>(size));
  // A binary search without branches, for several values at a time to hide its latency.
  constexpr Index kSide = 8;
  for (Index first = 0; first < count; first += kSide) {
    std::array<double, kSide> keys{};
    std::array<Index, kSide> below{};
    const Index width = std::min(kSide, count - first);
    for (Index i = 0; i < width; ++i) keys[i] = values[first + i] - slack;
    for (Index left = size; left > 1; left -= left / 2) {
#pragma GCC unroll 8
      for (Index i = 0; i < kSide; ++i)
        below[i] += left / 2 * static_cast<Index>(sorted[below[i] + left / 2 - 1] < keys[i]);
    }
    for (Index i = 0; i < width; ++i) {
      out[first + i] = std::isnan(keys[i]) ? values[first + i]
                                           : logs[below[i] + (sorted[below[i]] < keys[i] ? 1 : 0)];
    }
  }
}

}  // namespace oddpoint
