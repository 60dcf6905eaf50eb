#include "core/columns/transform.h"

#include <algorithm>
#include <cmath>

#include "core/columns/kernels.h"
#include "core/eigen_maps.h"

namespace oddpoint {

void multiply(const ScaledView& points, MatrixView weights, double* out) {
  // The rows are scaled a cache-sized run at a time, so the data is never copied whole.
  constexpr Eigen::Index kRun = 512;
  const auto raw = map(points.raw);
  const Eigen::Map<const Eigen::RowVectorXd> origin(points.origin, raw.cols());
  const Eigen::Map<const Eigen::VectorXd> factor(points.factor, raw.cols());
  Eigen::Map<Eigen::MatrixXd> product(out, raw.rows(), signed_size(weights.cols));
  Eigen::MatrixXd run;
  for (Eigen::Index first = 0; first < raw.rows(); first += kRun) {
    const Eigen::Index count = std::min(kRun, raw.rows() - first);
    run = (raw.middleRows(first, count).rowwise() - origin) * factor.asDiagonal();
    product.middleRows(first, count).noalias() = run * map(weights);
  }
}

void add_weighted(const ScaledView& points, const double* weights, double gap, double* out) {
  for (Index col = 0; col < points.cols(); ++col) {
    for (Index row = 0; row < points.rows(); ++row) {
      const double value = points(row, col);
      out[row] += weights[col] * (std::isnan(value) ? gap : value);
    }
  }
}

void compress(const ScaledView& points, double* out, Runner& runner) {
  runner.run_ranges(points.rows(), 10 * static_cast<double>(points.cols()),
                    [&](Index begin, Index end) {
                      for (Index col = 0; col < points.cols(); ++col) {
                        double* run = out + col * points.rows() + begin;
                        columns::kernels().rescale(points.raw.column(col) + begin, end - begin,
                                                   points.origin[col], points.factor[col], run);
                        columns::kernels().asinh_each(run, end - begin);
                      }
                    });
}

}  // namespace oddpoint
