// Linear maps of the data, such as whitening.
#pragma once

#include "core/matrix.h"

namespace oddpoint {

// Writes points * weights to the column-major `out`.
void multiply(const ScaledView& points, MatrixView weights, double* out);

}  // namespace oddpoint
