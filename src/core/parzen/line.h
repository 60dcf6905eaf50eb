// Exact sums in one column, from a pass in each direction over the sorted rows. Every kernel but
// the Gaussian splits into a few running sums (Langrene and Warin, 2019).
#pragma once

#include "core/parzen/parzen.h"

namespace oddpoint::parzen {

bool suits_line(const Problem& problem);

void sum_along_line(const Problem& problem, const Rows& sources, double* sums, Runner& runner);

}  // namespace oddpoint::parzen
