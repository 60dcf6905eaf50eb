// The minimum covariance determinant (MCD) ellipsoid: the mean and covariance of the tightest rows
// (Rousseeuw and Van Driessen, 1999). Given a category, each level has its own centre.
#pragma once

#include "core/screen/scatter.h"

namespace oddpoint::screen {

// Which distances from an ellipsoid's centres are ordinary.
struct DistanceLaw {
  Buffer sizes;    // the rows that each level's centre was learnt from
  Buffer typical;  // each level's usual distance, against that of all rows
  Margin margin;   // of the distances, as multiples of their level's typical one
};

struct McdRules {
  double tightest_share;   // of the rows, which shape the ellipsoid at first
  double trusted_share;    // of the distances, which are taken to be ordinary
  double clustered_share;  // the same where the rows turn out to form clusters
  double least_deviation;  // of the distances
  const double* ridge;     // the variance that is added to each column
};

struct Mcd {
  Cloud cloud;
  DistanceLaw law;
  Rows inside;           // the rows that shaped the cloud
  double trusted_share;  // as it came out
};

// `points` are scaled, and each has some cell. `levels` count from 1, and none is empty.
Mcd fit_mcd(MatrixView points, const int* levels, const McdRules& rules, Runner& runner);

// Rows with their distances from their own centres.
struct MeasuredRows {
  Index count;
  const double* distances;
  const int* levels;     // as in PlacedRows
  const double* shares;  // likewise
};

// Writes the log of the chance that an ordinary row lies as far out. A row without a distance is
// left as it is.
void distance_log_p(const DistanceLaw& law, const MeasuredRows& rows, double* log_p,
                    Runner& runner);

}  // namespace oddpoint::screen
