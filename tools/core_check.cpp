// Runs every threaded path of the core without R, at each instruction level, and checks that
// threads and levels do not change the answers. tools/native.sh builds it with sanitizers and for
// other platforms.
#include <cmath>
#include <cstdio>

#include "core/abod/abod.h"
#include "core/columns/spread.h"
#include "core/neighbors/nearest.h"
#include "core/parzen/kernels.h"
#include "core/parzen/parzen.h"
#include "core/parzen/sample.h"
#include "core/ransac/regression.h"
#include "core/ransac/shapes.h"
#include "core/screen/mcd.h"

using namespace oddpoint;

namespace {

class Points {
 public:
  Points(Index rows, Index cols) : values_(rows, cols), origin_(cols, 0.0), factor_(cols, 1.0) {
    Random random(rows, cols);
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < rows; ++row)
        values_(row, col) = std::tan(2.8 * (random.uniform() - 0.5));
    }
  }
  ScaledView view() const { return {values_.view(), origin_.data(), factor_.data()}; }

 private:
  Matrix values_;
  Buffer origin_;
  Buffer factor_;
};

Buffer answers(Index threads) {
  Runner runner(threads, [](double) {});
  Buffer all;
  const auto keep = [&](const auto& values) {
    all.insert(all.end(), values.begin(), values.end());
  };
  const Points tall(1500, 6);
  const Points wide(60, 4000);
  const Points flat(20000, 2);

  abod::Problem angles;
  angles.rows = tall.view();
  keep(abod::exact(angles, false, runner));
  keep(abod::approximate(angles, 10, first_rows(50), runner));
  angles.rows = wide.view();
  keep(abod::exact(angles, true, runner));
  for (const ColumnSummary& column : summarise_columns(wide.view().raw, false, runner))
    all.push_back(column.spread);
  const Matrix nearest = nearest_rows(Points(200, 2).view(), flat.view(), {2}, 1, runner);
  all.insert(all.end(), nearest.column(0), nearest.column(1));

  const Points deep(4000, 8);
  const Points line(20000, 1);
  for (const Points* points : {&line, &flat, &deep}) {
    for (const parzen::Profile profile :
         {parzen::Profile::kGaussian, parzen::Profile::kEpanechnikov,
          parzen::Profile::kExponential}) {
      parzen::Problem density;
      density.rows = points->view();
      density.profile = profile;
      density.width = points == &deep ? 9 : 0.2;
      density.tolerance = profile == parzen::Profile::kGaussian ? 1e-8 : 1e-6;
      if (points == &deep && profile == parzen::Profile::kGaussian)
        density.mirrors = {{0, -1, -12}, {0, -1, 12}, {3, -1, 12}};
      Buffer sums(density.rows.rows());
      parzen::log_sums(density, 0, sums.data(), runner);
      keep(sums);
    }
  }

  parzen::Problem sampled;
  sampled.rows = deep.view();
  const Buffer shares(301, 1.0);
  Buffer found(4000);
  parzen::log_sample_sums(sampled, first_rows(301), shares.data(), {}, 0, found.data(), runner);
  // Single precision agrees between the levels to fewer digits.
  for (const double value : found) all.push_back(1e-4 * value);

  const Buffer least(8, 0.0);
  const auto margins = screen::fit_margins(deep.view(), {0.73, least.data(), false}, runner);
  const Matrix centre(8, 1, 0.0);
  Matrix precision(8, 8, 0.1);
  for (Index col = 0; col < 8; ++col) precision(col, col) = 1;
  screen::Placement placement;
  placement.worst = found.data();
  screen::place_rows({centre.view(), precision.view(), least.data()},
                     {deep.view(), nullptr, nullptr, margins, margins}, placement, runner);
  keep(found);

  const Points broad(12000, 20);
  const std::vector<int> levels(12000, 1);
  const Buffer ridge(20, 1e-8);
  const screen::Mcd mcd = screen::fit_mcd(broad.view().raw, levels.data(),
                                          {0.73, 0.73, 0.9, 0.1, ridge.data()}, runner);
  const Buffer no_shares(40000, 0.0);
  Buffer log_p(40000);
  screen::distance_log_p(mcd.law, {40000, broad.view().raw.values, nullptr, no_shares.data()},
                         log_p.data(), runner);
  keep(log_p);

  Matrix ring(20001, 2);
  for (Index row = 0; row < ring.rows(); ++row) {
    const double radius = 1 + deep.view()(row % 4000, 0) / (row % 2 == 0 ? 1000 : 10);
    ring(row, 0) = radius * std::cos(static_cast<double>(row));
    ring(row, 1) = radius * std::sin(static_cast<double>(row));
  }
  keep(ransac::find_shape(ransac::Form::kRound, ring.view(), {0, 0}, {}, runner).hypothesis);

  const Points data(200000, 3);
  const MatrixView x = data.view().raw;
  Buffer y(x.rows);
  for (Index row = 0; row < x.rows; ++row)
    y[row] = 2 * x(row, 0) + x(row, 1) / 50 + (row % 3 == 0 ? 30 * x(row, 2) : 0);
  const ransac::Design design{{{}, {x.column(0)}, {y.data()}}, nullptr, x.rows};
  ransac::Options options;
  options.inlier_share = 0.01;
  options.may_stop_short = false;
  keep(ransac::regress(design, 0, options, false, false, runner).coefficients);
  return all;
}

bool is_close(double a, double b) { return a == b || std::abs(a - b) < 1e-7 * (1 + std::abs(a)); }

}  // namespace

int main() {
  Buffer baseline;
  for (const simd::Level level : simd::available_levels()) {
    simd::use_level(level);
    const Buffer found = answers(1);
    if (baseline.empty()) baseline = found;
    const bool agrees =
        found == answers(3) && std::equal(found.begin(), found.end(), baseline.begin(), is_close);
    std::printf("%s: %s\n", simd::name_of(level), agrees ? "ok" : "DIFFERS");
    if (!agrees) return 1;
  }
}
