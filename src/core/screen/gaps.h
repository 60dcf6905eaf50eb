// What a normal cloud says about a row's gaps, given the cells that the row has.
#pragma once

#include <Eigen/Cholesky>
#include <cmath>

#include "core/eigen_maps.h"

namespace oddpoint::screen {

// The gaps' corner of the cloud's precision is their own precision, given the other cells.
// Neighbouring rows often have the same gaps, and share the work.
class Gaps {
 public:
  explicit Gaps(MatrixView precision) : precision_(map(precision)) {}

  // Says whether the row's gaps differ from the last row's.
  bool take(MatrixView points, Index row) {
    found_.clear();
    for (Index col = 0; col < points.cols; ++col) {
      if (std::isnan(points(row, col))) found_.push_back(signed_size(col));
    }
    if (found_ == columns_) return false;
    columns_ = found_;
    corner_.resize(count(), count());
    for (Eigen::Index j = 0; j < count(); ++j) {
      for (Eigen::Index i = j; i < count(); ++i) corner_(i, j) = precision_(column(i), column(j));
    }
    factor_.compute(corner_);
    return true;
  }

  Eigen::Index count() const { return signed_size(columns_.size()); }
  Eigen::Index column(Eigen::Index gap) const { return columns_[static_cast<Index>(gap)]; }

  // Multiplies by the root: root' * root is the covariance of the gaps, given the other cells.
  template <class Values>
  void apply_root(Values& values) const {
    if (count() > 0) factor_.matrixL().solveInPlace(values);
  }

  Eigen::MatrixXd root() const {
    Eigen::MatrixXd root = Eigen::MatrixXd::Identity(count(), count());
    apply_root(root);
    return root;
  }

 private:
  Eigen::Map<const Eigen::MatrixXd> precision_;
  std::vector<Eigen::Index> columns_, found_;
  Eigen::MatrixXd corner_;
  Eigen::LLT<Eigen::MatrixXd> factor_;
};

}  // namespace oddpoint::screen
