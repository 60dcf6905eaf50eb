// The rule that combines p-values.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/matrix.h"

namespace oddpoint::screen {

// The log of the weighted harmonic mean of each row's p-values, which come as logs. A member with
// NaN has no say in that row, and a row without any gets `missing`.
inline void harmonic_mean(const std::vector<const double*>& log_p,
                          const std::vector<double>& weights, Index begin, Index end,
                          double missing, double* out) {
  constexpr double kLowest = std::numeric_limits<double>::lowest();
  for (Index row = begin; row < end; ++row) {
    double least = 0;
    for (const double* member : log_p) least = member[row] < least ? member[row] : least;
    least = std::max(least, kLowest);
    double weight = 0;
    double sum = 0;
    for (Index i = 0; i < log_p.size(); ++i) {
      if (std::isnan(log_p[i][row])) continue;
      weight += weights[i];
      sum += weights[i] * std::exp(least - std::max(log_p[i][row], kLowest));
    }
    out[row] = weight == 0 ? missing : std::min(least + std::log(weight / sum), 0.0);
  }
}

}  // namespace oddpoint::screen
