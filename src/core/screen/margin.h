// The ordinary values of one column, and how far outside them a value lies.
//
// Each side of the median is half a normal curve after log1p(bend * distance). With no bend that
// is the normal curve itself, and with more it becomes the long tail of a log-normal. The curve is
// fitted to the values that no gap separates from the bulk.
#pragma once

#include "core/parallel.h"

namespace oddpoint::screen {

struct Side {
  double bend;
  double scale;    // the standard deviation near the median
  double freedom;  // how many values these two were learnt from

  // The standard normal value that is as unlikely as this distance from the median.
  double normal_score(double distance) const;
};

struct Margin {
  double median;
  Side lower;
  Side upper;

  const Side& side_of(double value) const { return value < median ? lower : upper; }
  double normal_score(double value) const;
  // How much wider the noise is between two values than at the median. In a long tail, errors grow
  // with the values.
  double stretch(double one, double other) const;
};

struct MarginRules {
  double trusted_share;        // the values nearest the median, which are taken to be ordinary
  const double* least_scales;  // for each column
  bool is_distance;            // distances lean to the right without having a long tail
};

// One margin for each column. NaN marks a gap.
std::vector<Margin> fit_margins(const ScaledView& points, const MarginRules& rules, Runner& runner);

// Writes each row's highest absolute normal score, and how many cells it has.
void worst_cells(const ScaledView& points, const std::vector<Margin>& margins, double* worst,
                 double* cells, Runner& runner);

}  // namespace oddpoint::screen
