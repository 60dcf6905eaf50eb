// The means of some rows and their scatter around those, from which R refits an ellipsoid.
#pragma once

#include "core/screen/ellipsoid.h"

namespace oddpoint::screen {

struct Scatter {
  Matrix centres;   // a level without rows keeps its old one
  Buffer sizes;     // of the levels
  Matrix products;  // the sums of squares and products around the centres
};

// With gaps this is a step of EM: each counts as its mean given the row's other cells, and adds its
// covariance. `levels` count from 1, and cover all `points`.
Scatter scatter_of(const Ellipsoid& ellipsoid, MatrixView points, const Rows& rows,
                   const int* levels, Runner& runner);

}  // namespace oddpoint::screen
