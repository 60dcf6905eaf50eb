#include "core/screen/scatter.h"

#include "core/columns/kernels.h"
#include "core/screen/gaps.h"

namespace oddpoint::screen {
namespace {

// Moves each gap in the `offsets` to its mean, and returns the sum of the gaps' covariances.
Matrix fill_in(MatrixView precision, Matrix& offsets, Runner& runner) {
  const Index cols = offsets.cols();
  Matrix unseen(cols, cols, 0);
  if (!std::isnan(columns::kernels().largest_magnitude(offsets.column(0), offsets.rows() * cols)))
    return unseen;
  Gaps gaps(precision);
  Eigen::MatrixXd covariance;
  Eigen::VectorXd known;
  Eigen::VectorXd slope;
  for (Index row = 0; row < offsets.rows(); ++row) {
    runner.poll();
    if (gaps.take(offsets.view(), row)) {
      const Eigen::MatrixXd root = gaps.root();
      covariance.noalias() = root.transpose() * root;
    }
    if (gaps.count() == 0) continue;
    auto cells = map(offsets).row(signed_size(row));
    known = cells.array().isNaN().select(0, cells);
    slope.resize(gaps.count());
    for (Eigen::Index i = 0; i < gaps.count(); ++i)
      slope[i] = map(precision).col(gaps.column(i)).dot(known);
    for (Eigen::Index j = 0; j < gaps.count(); ++j) {
      cells[gaps.column(j)] = -covariance.col(j).dot(slope);
      for (Eigen::Index i = 0; i < gaps.count(); ++i)
        map(unseen)(gaps.column(i), gaps.column(j)) += covariance(i, j);
    }
  }
  return unseen;
}

// Runs of rows stay in the cache while every pair of columns meets.
void add_products(const Matrix& offsets, Matrix& products, Runner& runner) {
  constexpr Index kRun = 512;
  const auto dot = columns::kernels().dot;
  for (Index first = 0; first < offsets.rows(); first += kRun) {
    runner.poll();
    const Index count = std::min(kRun, offsets.rows() - first);
    for (Index j = 0; j < offsets.cols(); ++j) {
      for (Index i = 0; i <= j; ++i) {
        products(i, j) += dot(offsets.column(i) + first, offsets.column(j) + first, count);
        products(j, i) = products(i, j);
      }
    }
  }
}

// Sets the cloud's precision and volume.
void invert(Matrix& covariance, const double* ridge, Cloud& cloud, Runner& runner) {
  // Far values must not drown the ridge in rounding error.
  constexpr double kGuard = 1e-8;
  const Index cols = covariance.cols();
  for (Index col = 0; col < cols; ++col)
    covariance(col, col) += kGuard * covariance(col, col) + ridge[col];
  const Eigen::LLT<Eigen::MatrixXd> factor(map(covariance));
  cloud.log_volume = factor.matrixLLT().diagonal().array().log().sum();
  Matrix root(cols, cols);
  map(root).setIdentity();
  factor.matrixL().solveInPlace(map(root));
  cloud.precision = Matrix(cols, cols, 0);
  add_products(root, cloud.precision, runner);
}

}  // namespace

Cloud refit_cloud(const Ellipsoid& old, MatrixView points, const Rows& rows, const int* levels,
                  const double* ridge, Runner& runner) {
  const Index count = old.centres.cols;
  Cloud cloud{
      Matrix(points.cols, count), {}, {old.log_shares, old.log_shares + count}, Buffer(count, 0.0)};
  Rows level(rows.size());
  for (Index i = 0; i < rows.size(); ++i)
    ++cloud.sizes[level[i] = static_cast<Row>(levels[rows[i]] - 1)];
  Matrix offsets(rows.size(), points.cols);
  for (Index col = 0; col < points.cols; ++col) {
    for (Index i = 0; i < rows.size(); ++i)
      offsets(i, col) = points(rows[i], col) - old.centres(col, level[i]);
  }
  Matrix covariance = fill_in(old.precision, offsets, runner);

  Matrix shifts(points.cols, count, 0);
  for (Index i = 0; i < rows.size(); ++i) {
    for (Index col = 0; col < points.cols; ++col) shifts(col, level[i]) += offsets(i, col);
  }
  auto freedom = static_cast<double>(rows.size());
  for (Index own = 0; own < count; ++own) {
    map(shifts).col(signed_size(own)) /= std::max(cloud.sizes[own], 1.0);
    freedom -= std::min(cloud.sizes[own], 1.0);
  }
  map(cloud.centres) = map(old.centres) + map(shifts);
  for (Index col = 0; col < points.cols; ++col) {
    for (Index i = 0; i < rows.size(); ++i) offsets(i, col) -= shifts(col, level[i]);
  }
  add_products(offsets, covariance, runner);
  map(covariance) /= std::max(freedom, 1.0);
  invert(covariance, ridge, cloud, runner);
  return cloud;
}

}  // namespace oddpoint::screen
