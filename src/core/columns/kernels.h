// The vector kernels of passes over plain runs of numbers, and their arguments.
#pragma once

#include <array>

#include "core/simd/levels.h"

namespace oddpoint::columns {

// Three or more stages of a bitonic sorting network, on eight places held in registers.
struct SortStep {
  enum Kind { kSort, kMerge, kClean } kind;
  std::array<Row, 8> offsets;
};

struct Kernels {
  void (*rescale)(const double* values, Index count, double origin, double factor, double* out);
  void (*subtract_column)(const double* values, Index count, double origin, double factor,
                          double* out);
  double (*dot)(const double* a, const double* b, Index count);
  double (*largest_magnitude)(const double* values, Index count);
  void (*find_range)(const double* values, Index count, double* range);
  void (*to_bins)(const double* values, Index count, double origin, double factor, double last,
                  Row* bins);
  void (*sort_lanes)(double* values, const SortStep* steps, Index count);
  void (*logarithms)(double* values, Index count, double offset);
  void (*asinh_each)(double* values, Index count);
  void (*combine_lines)(const double* lines, Index stride, const double* taps, Index tap_count,
                        Index length, double* out);
  void (*add_radial_key)(const double* values, Index count, double origin, double factor,
                         double* keys);
};

// Those of the instruction level in use.
const Kernels& kernels();

}  // namespace oddpoint::columns
