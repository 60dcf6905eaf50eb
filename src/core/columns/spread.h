// Each column's robust centre and spread.
#pragma once

#include "core/parallel.h"

namespace oddpoint {

struct ColumnSummary {
  double centre;  // the median
  // The median absolute deviation of the values that differ from the centre, scaled to match the
  // standard deviation of normal data. Unlike the plain MAD, it is 0 only for a constant column.
  double spread;
  double untied;  // share of the values that differ from the centre
  double low;
  double high;
  double count;  // of the values that are not NaN
  // The recording step, which summarise_columns() finds where it matters. Otherwise 0.
  double step = 0;
};

ColumnSummary summarise_column(const double* values, Index count);

std::vector<ColumnSummary> summarise_columns(MatrixView data, bool has_gaps, Runner& runner);

// Up to `count` rows at even steps from the data's centre outwards. They cover the data like a
// random sample, but depend on no seed, nor on the order of rows or the order and signs of columns.
// A gap counts as its column's origin.
Rows representative_rows(const ScaledView& points, Index count);

}  // namespace oddpoint
