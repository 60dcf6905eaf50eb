// The step in which values were recorded: 1 for counts, 0.1 for a length typed to one decimal.
#pragma once

#include "core/matrix.h"

namespace oddpoint {

// Numbers that agree to this share of their size differ by rounding error alone.
constexpr double kRoundingError = 1e-13;

// The largest step of which the differences between the values are multiples, or 0 if there is
// none. A few values off that grid do not change it. Fewer than three different values show no
// step, so their last decimal digit stands in. NaN is skipped.
double recording_step(const double* values, Index count);

}  // namespace oddpoint
