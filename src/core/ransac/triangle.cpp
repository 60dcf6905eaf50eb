#include "core/ransac/triangle.h"

#include <Eigen/Jacobi>
#include <algorithm>

#include "core/eigen_maps.h"

namespace oddpoint::ransac {
namespace {

void back_substitute(const Matrix& r, Index size, double* values) {
  Eigen::Map<Eigen::VectorXd> vector(values, signed_size(size));
  vector = map(r.view())
               .topLeftCorner(vector.size(), vector.size())
               .triangularView<Eigen::Upper>()
               .solve(vector);
}

}  // namespace

// Rotations keep the kept columns triangular as others drop out.
Triangle::Triangle(Matrix r, const std::vector<double>& noise) : r_(std::move(r)) {
  auto work = map(r_);
  for (Eigen::Index col = 0; col + 1 < work.cols(); ++col) {
    const Eigen::Index rank = signed_size(kept_.size());
    const double unexplained = work.col(col).segment(rank, col + 1 - rank).norm();
    if (unexplained <= 1e-7 * work.col(col).norm() + noise[static_cast<Index>(col)]) continue;
    for (Eigen::Index row = col; row > rank; --row) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(work(row - 1, col), work(row, col));
      work.applyOnTheLeft(row - 1, row, rotation.adjoint());
    }
    kept_.push_back(static_cast<Row>(col));
  }
  square_ = Matrix(kept_.size(), kept_.size());
  for (Index i = 0; i < kept_.size(); ++i)
    std::copy_n(r_.column(kept_[i]), kept_.size(), square_.column(i));
}

// Solves R b = column, and puts b in the kept columns' places.
std::vector<double> Triangle::solve(const double* column) const {
  std::vector<double> solution(column, column + kept_.size());
  if (!solution.empty()) back_substitute(square_, solution.size(), solution.data());
  std::vector<double> placed(r_.cols() - 1);
  for (Index i = 0; i < kept_.size(); ++i) placed[kept_[i]] = solution[i];
  return placed;
}

std::vector<double> Triangle::coefficients() const { return solve(r_.column(r_.cols() - 1)); }

std::vector<std::vector<double>> Triangle::inverse() const {
  std::vector<std::vector<double>> columns;
  for (Index i = 0; i < kept_.size(); ++i) {
    std::vector<double> unit(kept_.size());
    unit[i] = 1;
    columns.push_back(solve(unit.data()));
  }
  return columns;
}

std::vector<std::vector<double>> Triangle::null_vectors() const {
  std::vector<std::vector<double>> vectors;
  for (Row col = 0; col + 1 < r_.cols(); ++col) {
    if (std::binary_search(kept_.begin(), kept_.end(), col)) continue;
    vectors.push_back(solve(r_.column(col)));
    vectors.back()[col] = -1;
  }
  return vectors;
}

}  // namespace oddpoint::ransac
