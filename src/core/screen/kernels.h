// The vector kernels of the screen, and their arguments. margin.h describes the model.
#pragma once

#include "core/simd/levels.h"

namespace oddpoint::screen {

struct Side {
  double bend;
  double scale;    // the standard deviation near the median
  double freedom;  // how many values these two were learnt from
  double reach;    // the farthest ordinary distance, beyond which the curve bends no further
};

struct Margin {
  double median;
  Side lower;
  Side upper;
};

struct Kernels {
  void (*to_scores)(const Margin& margin, double* values, Index count);
  void (*raise_to_scores)(const Margin& margin, const double* values, Index count, double* squares,
                          double* cells);
  void (*unstretch)(const Margin& margin, const double* values, const double* expected, Index count,
                    double* residuals);
};

// Those of the instruction level in use.
const Kernels& kernels();

}  // namespace oddpoint::screen
