// Changes of the data's scale, such as whitening.
#pragma once

#include "core/parallel.h"

namespace oddpoint {

// Writes points * weights to the column-major `out`.
void multiply(const ScaledView& points, MatrixView weights, double* out);

// Writes asinh() of each cell, which is linear near 0 and a logarithm far out.
void compress(const ScaledView& points, double* out, Runner& runner);

// Adds each row's scaled cells times the `weights`, with `gap` for NaN. Unlike a matrix product,
// it gives a row the same digits wherever the row stands.
void add_weighted(const ScaledView& points, const double* weights, double gap, double* out);

}  // namespace oddpoint
