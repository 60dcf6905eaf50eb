// The means of some rows, and their covariance around those.
#pragma once

#include "core/screen/ellipsoid.h"

namespace oddpoint::screen {

// An Ellipsoid that owns its numbers.
struct Cloud {
  Matrix centres;
  Matrix precision;
  Buffer log_shares;
  Buffer sizes;  // of the levels, among the rows that it was fitted to
  double log_volume = 0;

  Ellipsoid view() const { return {centres.view(), precision.view(), log_shares.data()}; }
};

// Fits these `rows`, and adds a `ridge` to each column's variance. A level without rows keeps its
// `old` centre. With gaps this is a step of EM: each counts as its mean given the row's other
// cells, and adds its covariance. `levels` count from 1, and cover all `points`.
Cloud refit_cloud(const Ellipsoid& old, MatrixView points, const Rows& rows, const int* levels,
                  const double* ridge, Runner& runner);

}  // namespace oddpoint::screen
