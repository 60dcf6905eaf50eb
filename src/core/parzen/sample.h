// An estimate of the Gaussian kernel's mean over all rows, from a sample of them.
#pragma once

#include "core/parzen/parzen.h"

namespace oddpoint::parzen {

// Writes the log of the sum with the sampled rows' `shares` as weights, plus `log_offset`, for each
// of the `chosen` queries or, if there are none, for all. Those outside the runner's share are
// left as they are.
void log_sample_sums(const Problem& problem, const Rows& sample, const double* shares,
                     const Rows& chosen, double log_offset, double* log_sums, Runner& runner);

}  // namespace oddpoint::parzen
