// The ordinary values of one column, and how far outside them a value lies.
//
// Each side of the median is half a normal curve after log1p(bend * distance). With no bend that
// is the normal curve itself, and with more it becomes the long tail of a log-normal. The curve is
// fitted to the values that no gap separates from the bulk.
#pragma once

#include <array>

#include "core/parallel.h"
#include "core/screen/kernels.h"

namespace oddpoint::screen {

struct MarginRules {
  double trusted_share;        // the values nearest the median, which are taken to be ordinary
  const double* least_scales;  // for each column
  bool is_distance;            // distances lean to the right without having a long tail
};

// One margin for each column. NaN marks a gap.
std::vector<Margin> fit_margins(const ScaledView& points, const MarginRules& rules, Runner& runner);

// Finds the worst cell in each of a short run of rows, one column after another.
class WorstCells {
 public:
  static constexpr Index kRows = 128;

  explicit WorstCells(Index count) : count_(count) {}
  void add(const Margin& margin, const double* values) {
    kernels().raise_to_scores(margin, values, count_, squares_.data(), cells_.data());
  }
  // The log of the chance that an ordinary row has a cell as far out, by Bonferroni's rule for the
  // cells that it has. It can be above 0. A row without cells is left as it is.
  void write_log_p(double* out) const;

 private:
  Index count_;
  std::array<double, kRows> squares_{};
  std::array<double, kRows> cells_{};
};

void worst_cells(const ScaledView& points, const std::vector<Margin>& margins, double* log_p,
                 Runner& runner);

// Writes each cell's normal score: the standard normal value that is as far out. A gap stays NaN.
void normal_scores(const ScaledView& points, const std::vector<Margin>& margins, double* out,
                   Runner& runner);

}  // namespace oddpoint::screen
