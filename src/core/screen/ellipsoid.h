// Where rows lie in a normal cloud, judged by the cells that they have.
#pragma once

#include "core/screen/margin.h"

namespace oddpoint::screen {

// One centre for each level of a category, or a single one, and the shape that they share.
struct Ellipsoid {
  MatrixView centres;        // a column for each level
  MatrixView precision;      // the inverse of the covariance
  const double* log_shares;  // of the rows, for each level
};

struct PlacedRows {
  ScaledView points;  // NaN marks a gap
  const int* levels;  // from 1, or null for the first. A row with a lower one gets no distance.
  const double*
      shares;  // each row's own share in the fit, or null. One above 0 is taken out again.
  std::vector<Margin> margins;           // of the columns, for `residual` and `worst`
  std::vector<Margin> residual_margins;  // for `worst`
};

// Each output may be null.
struct Placement {
  // The Mahalanobis distance from the row's own centre, as if the row had no gaps.
  double* distance = nullptr;
  // The level that suits the row best, and the distance from its centre.
  int* best_level = nullptr;
  double* best_distance = nullptr;
  // For each cell, given the row's other cells: its mean, its standard deviation, and by how many
  // of those it misses the mean, allowing for a long tail. They are column-major.
  double* expected = nullptr;
  double* deviation = nullptr;
  double* residual = nullptr;
  // The log chance of each row's worst residual, as for worst_cells().
  double* worst = nullptr;
};

void place_rows(const Ellipsoid& ellipsoid, const PlacedRows& rows, const Placement& out,
                Runner& runner);

}  // namespace oddpoint::screen
