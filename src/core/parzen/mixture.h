// Sums of the exponential kernel for many rows in 2 or 3 dimensions.
//
// exp(-u) is a mixture of Gaussians exp(-s u^2), in which log(s) has the density
// exp(-1 / (4 s)) / sqrt(4 pi s). The wide ones are summed on a few grids. The rest make up the
// kernel's sharp peak, which reaches only the nearest rows, and is summed over pairs.
#pragma once

#include "core/parzen/parzen.h"

namespace oddpoint::parzen {

bool suits_mixture(const Problem& problem);

void sum_mixture(const Problem& problem, const Rows& sources, double* sums, Runner& runner);

}  // namespace oddpoint::parzen
