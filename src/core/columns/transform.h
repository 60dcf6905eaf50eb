// Linear maps of the data, such as whitening.
#pragma once

#include <algorithm>

#include "core/columns/kernels.h"

namespace oddpoint {

// Adds points * map to the column-major `out`, a cache-sized run of rows at a time.
inline void multiply(const ScaledView& points, MatrixView map, double* out) {
  constexpr Index kRun = 512;
  const auto subtract_column = columns::kernels().subtract_column;
  for (Index first = 0; first < points.rows(); first += kRun) {
    const Index count = std::min(kRun, points.rows() - first);
    for (Index to = 0; to < map.cols; ++to) {
      for (Index from = 0; from < map.rows; ++from) {
        if (map(from, to) == 0) continue;
        subtract_column(points.raw.column(from) + first, count, points.origin[from],
                        -points.factor[from] * map(from, to), out + to * points.rows() + first);
      }
    }
  }
}

}  // namespace oddpoint
