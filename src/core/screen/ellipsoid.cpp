#include "core/screen/ellipsoid.h"

#include <Eigen/Cholesky>
#include <cmath>

#include "core/eigen_maps.h"

namespace oddpoint::screen {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// A row that alone spans a direction would otherwise be infinitely far from the others.
constexpr double kMostLeverage = 0.9;

// The factor by which a row's squared distance grows when the mean and covariance leave it out.
double without_own_share(double squared, double share) {
  const double rest = 1 - share;
  const double leverage = std::min(squared * share / (rest * rest), kMostLeverage);
  return (rest - share) / (rest * rest * rest) / (1 - leverage);
}

// The precision of the cells that a row has is the whole precision less cross' * cross, which is
// the Schur complement of its gaps. Neighbouring rows often have the same gaps, and share the work.
class Gaps {
 public:
  explicit Gaps(const Ellipsoid& ellipsoid)
      : precision_(map(ellipsoid.precision)), centres_(map(ellipsoid.centres)) {
    update();
  }

  void take(const ScaledView& points, Index row) {
    found_.clear();
    for (Index col = 0; col < points.cols(); ++col) {
      if (std::isnan(points.raw(row, col))) found_.push_back(signed_size(col));
    }
    if (found_ == columns) return;
    columns = found_;
    update();
  }

  std::vector<Eigen::Index> columns;
  MatrixXd root;           // root' * root is the covariance of the gaps, given the other cells
  MatrixXd cross;          // root times the gaps' rows of the precision
  MatrixXd cross_centres;  // cross times the centres
  VectorXd deviation;      // of each cell, given the row's other cells

 private:
  void update() {
    const Eigen::Index count = signed_size(columns.size());
    cross.resize(count, precision_.cols());
    MatrixXd corner(count, count);
    for (Eigen::Index i = 0; i < count; ++i) cross.row(i) = precision_.row(column(i));
    for (Eigen::Index i = 0; i < count; ++i) corner.col(i) = cross.col(column(i));
    root.setIdentity(count, count);
    if (count > 0) {
      const Eigen::LLT<MatrixXd> factor(corner);
      factor.matrixL().solveInPlace(cross);
      factor.matrixL().solveInPlace(root);
    }
    cross_centres = cross.lazyProduct(centres_);
    deviation = (precision_.diagonal() - cross.colwise().squaredNorm().transpose())
                    .cwiseMax(kEpsilon * precision_.diagonal())
                    .cwiseSqrt()
                    .cwiseInverse();
    for (Eigen::Index i = 0; i < count; ++i) deviation[column(i)] = root.col(i).norm();
  }

  Eigen::Index column(Eigen::Index gap) const { return columns[static_cast<Index>(gap)]; }

  Eigen::Map<const MatrixXd> precision_;
  Eigen::Map<const MatrixXd> centres_;
  std::vector<Eigen::Index> found_;
};

class Placer {
 public:
  Placer(const Ellipsoid& ellipsoid, const MatrixXd& products, const PlacedRows& rows,
         const Placement& out)
      : ellipsoid_(ellipsoid),
        products_(products),
        rows_(rows),
        out_(out),
        gaps_(ellipsoid),
        offset_(signed_size(rows.points.cols())) {}

  void place(Index row) {
    const int level = rows_.levels == nullptr ? 1 : rows_.levels[row];
    if (level < 1) return;
    level_ = level - 1;
    gaps_.take(rows_.points, row);
    const double squared = measure(row);
    const double inflation =
        rows_.shares == nullptr ? 1 : without_own_share(squared, rows_.shares[row]);
    write_cells(row, inflation);
    if (gaps_.columns.size() == rows_.points.cols()) return;
    if (out_.distance != nullptr) out_.distance[row] = as_if_complete(squared * inflation);
    if (out_.best_level != nullptr) write_best_level(row, squared, inflation);
  }

 private:
  // Sets the offset from the centre, with each gap at its mean, and the slope of half the squared
  // distance there. Returns the squared distance.
  double measure(Index row) {
    for (Index col = 0; col < rows_.points.cols(); ++col)
      offset_[signed_size(col)] = rows_.points(row, col) - centre(col);
    for (const Eigen::Index col : gaps_.columns) offset_[col] = 0;
    slope_.noalias() = map(ellipsoid_.precision) * offset_;
    if (gaps_.columns.empty()) return std::max(offset_.dot(slope_), 0.0);

    pull_.noalias() = gaps_.cross * offset_;
    slope_.noalias() -= gaps_.cross.transpose().lazyProduct(pull_);
    const double squared = std::max(offset_.dot(slope_), 0.0);
    for (Index i = 0; i < gaps_.columns.size(); ++i) {
      offset_[gaps_.columns[i]] = -gaps_.root.col(signed_size(i)).dot(pull_);
      slope_[gaps_.columns[i]] = 0;
    }
    return squared;
  }

  void write_cells(Index row, double inflation) const {
    for (Index col = 0; col < rows_.points.cols(); ++col) {
      const Index cell = col * rows_.points.rows() + row;
      const double deviation = gaps_.deviation[signed_size(col)];
      const double residual = slope_[signed_size(col)] * deviation * inflation;
      const double value = centre(col) + offset_[signed_size(col)];
      const double expected = value - residual * deviation;
      if (out_.expected != nullptr) out_.expected[cell] = expected;
      if (out_.deviation != nullptr) out_.deviation[cell] = deviation;
      if (out_.residual != nullptr && !std::isnan(rows_.points.raw(row, col)))
        out_.residual[cell] = residual / rows_.margins[col].stretch(value, expected);
    }
  }

  void write_best_level(Index row, double squared, double inflation) {
    along_.noalias() = map(ellipsoid_.centres).transpose().lazyProduct(slope_);
    double least = kInfinity;
    for (Eigen::Index other = 0; other < along_.size(); ++other) {
      const double apart =
          products_(other, other) - 2 * products_(other, level_) + products_(level_, level_) -
          (gaps_.cross_centres.col(other) - gaps_.cross_centres.col(level_)).squaredNorm();
      const double moved = std::max(squared - 2 * (along_[other] - along_[level_]) + apart, 0.0);
      const double cost = moved - 2 * ellipsoid_.log_shares[other];
      if (cost >= least) continue;
      least = cost;
      out_.best_level[row] = static_cast<int>(other) + 1;
      out_.best_distance[row] = as_if_complete(moved * inflation);
    }
  }

  // By Fisher's approximation, the distance in k columns is normal around sqrt(k - 1/2), with the
  // same spread for every k.
  double as_if_complete(double squared) const {
    const double all = static_cast<double>(rows_.points.cols()) - 0.5;
    if (gaps_.columns.empty()) return std::sqrt(squared);
    return std::sqrt(squared) + std::sqrt(all) -
           std::sqrt(all - static_cast<double>(gaps_.columns.size()));
  }

  double centre(Index col) const { return ellipsoid_.centres(col, static_cast<Index>(level_)); }

  const Ellipsoid& ellipsoid_;
  const MatrixXd& products_;  // centres' * precision * centres
  const PlacedRows& rows_;
  const Placement& out_;
  Gaps gaps_;
  Eigen::Index level_ = 0;
  VectorXd offset_;
  VectorXd slope_;
  VectorXd pull_;
  VectorXd along_;
};

}  // namespace

void place_rows(const Ellipsoid& ellipsoid, const PlacedRows& rows, const Placement& out,
                Runner& runner) {
  const MatrixXd pulled = map(ellipsoid.precision).lazyProduct(map(ellipsoid.centres));
  const MatrixXd products = map(ellipsoid.centres).transpose().lazyProduct(pulled);
  const Index cols = rows.points.cols();
  const auto cycles = static_cast<double>(100 + cols * (20 + cols + ellipsoid.centres.cols));
  runner.run_ranges(rows.points.rows(), cycles, [&](Index begin, Index end) {
    Placer placer(ellipsoid, products, rows, out);
    for (Index row = begin; row < end; ++row) placer.place(row);
  });
}

Matrix unseen_covariance(const Ellipsoid& ellipsoid, const ScaledView& points, Runner& runner) {
  Matrix total(points.cols(), points.cols(), 0);
  Gaps gaps(ellipsoid);
  for (Index row = 0; row < points.rows(); ++row) {
    runner.poll();
    gaps.take(points, row);
    for (Index i = 0; i < gaps.columns.size(); ++i) {
      for (Index j = 0; j < gaps.columns.size(); ++j) {
        map(total)(gaps.columns[i], gaps.columns[j]) +=
            gaps.root.col(signed_size(i)).dot(gaps.root.col(signed_size(j)));
      }
    }
  }
  return total;
}

}  // namespace oddpoint::screen
