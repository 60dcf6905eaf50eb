#include "core/screen/ellipsoid.h"

#include <Eigen/Cholesky>
#include <cmath>

#include "core/columns/kernels.h"
#include "core/eigen_maps.h"

namespace oddpoint::screen {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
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

// Places a run of rows. It treats all as complete, with each gap at the centre, and then corrects
// those that have gaps.
class Placer {
 public:
  static constexpr Index kRows = WorstCells::kRows;

  Placer(const Ellipsoid& ellipsoid, const MatrixXd& products, const PlacedRows& rows,
         const Placement& out)
      : ellipsoid_(ellipsoid),
        products_(products),
        rows_(rows),
        out_(out),
        gaps_(ellipsoid),
        complete_(ellipsoid) {}

  void place(Index first) {
    first_ = signed_size(first);
    count_ = signed_size(std::min(kRows, rows_.points.rows() - first));
    measure();
    if (out_.best_level != nullptr)
      along_.noalias() = slope_.matrix().lazyProduct(map(ellipsoid_.centres));
    for (Eigen::Index i = 0; i < count_; ++i) finish_row(i);
    if (out_.expected != nullptr || out_.residual != nullptr || out_.worst != nullptr)
      write_cells();
  }

 private:
  // Sets the offsets from the centres, and the slopes of half the squared distances.
  void measure() {
    const ScaledView& points = rows_.points;
    const auto count = static_cast<Index>(count_);
    const columns::Kernels& vectors = columns::kernels();
    value_.resize(count_, signed_size(points.cols()));
    offset_.resizeLike(value_);
    for (Index col = 0; col < points.cols(); ++col) {
      double* value = &value_(0, signed_size(col));
      vectors.rescale(points.raw.column(col) + first_, count, points.origin[col],
                      points.factor[col], value);
      for (Eigen::Index i = 0; i < count_; ++i)
        offset_(i, signed_size(col)) =
            value[i] - ellipsoid_.centres(col, static_cast<Index>(std::max(level(i), 0)));
    }
    // NaN in a row's sum marks its gaps.
    row_sum_.setZero(count_);
    for (Eigen::Index col = 0; col < value_.cols(); ++col) row_sum_ += offset_.col(col);
    if (std::isnan(row_sum_.sum())) offset_ = offset_.isNaN().select(0, offset_);
    slope_.resizeLike(value_);
    for (Index col = 0; col < points.cols(); ++col)
      vectors.combine_lines(offset_.data(), count, ellipsoid_.precision.column(col), points.cols(),
                            count, &slope_(0, signed_size(col)));
    squared_.setZero(count_);
    for (Eigen::Index col = 0; col < value_.cols(); ++col)
      squared_ += offset_.col(col) * slope_.col(col);
    deviation_ = complete_.deviation.array().transpose().replicate(count_, 1);
    inflation_.setOnes(count_);
  }

  // Moves each gap to its mean given the row's other cells, where the slope along it is 0.
  void allow_for_gaps(Eigen::Index i) {
    gaps_.take(rows_.points, static_cast<Index>(first_ + i));
    pull_.noalias() = gaps_.cross.lazyProduct(offset_.row(i).matrix().transpose());
    slope_.row(i) -= pull_.transpose().lazyProduct(gaps_.cross).array();
    squared_[i] = (offset_.row(i) * slope_.row(i)).sum();
    for (Index gap = 0; gap < gaps_.columns.size(); ++gap) {
      offset_(i, gaps_.columns[gap]) = -gaps_.root.col(signed_size(gap)).dot(pull_);
      slope_(i, gaps_.columns[gap]) = 0;
    }
    deviation_.row(i) = gaps_.deviation.transpose();
    if (out_.best_level != nullptr)
      along_.row(i) = slope_.row(i).matrix().lazyProduct(map(ellipsoid_.centres));
  }

  void finish_row(Eigen::Index i) {
    const bool has_gaps = std::isnan(row_sum_[i]);
    if (has_gaps) allow_for_gaps(i);
    const Gaps& gaps = has_gaps ? gaps_ : complete_;
    const double squared = std::max(squared_[i], 0.0);
    if (rows_.shares != nullptr)
      inflation_[i] = without_own_share(squared, rows_.shares[first_ + i]);
    if (level(i) < 0 || gaps.columns.size() == rows_.points.cols()) return;
    if (out_.distance != nullptr)
      out_.distance[first_ + i] = as_if_complete(squared * inflation_[i], gaps);
    if (out_.best_level != nullptr) write_best_level(i, squared, gaps);
  }

  void write_best_level(Eigen::Index i, double squared, const Gaps& gaps) const {
    const Eigen::Index own = level(i);
    double least = kInfinity;
    double best = 0;
    for (Eigen::Index other = 0; other < along_.cols(); ++other) {
      double apart = products_(other, other) - 2 * products_(other, own) + products_(own, own);
      if (!gaps.columns.empty())
        apart -= (gaps.cross_centres.col(other) - gaps.cross_centres.col(own)).squaredNorm();
      const double moved = std::max(squared - 2 * (along_(i, other) - along_(i, own)) + apart, 0.0);
      const double cost = moved - 2 * ellipsoid_.log_shares[other];
      if (cost >= least) continue;
      least = cost;
      best = moved;
      out_.best_level[first_ + i] = static_cast<int>(other) + 1;
    }
    out_.best_distance[first_ + i] = as_if_complete(best * inflation_[i], gaps);
  }

  void write_cells() {
    const auto count = static_cast<Index>(count_);
    WorstCells worst(count);
    for (Index col = 0; col < rows_.points.cols(); ++col) {
      const Eigen::Index at = signed_size(col);
      const auto write = [&](const double* cells, double* out) {
        if (out != nullptr) std::copy_n(cells, count, out + col * rows_.points.rows() + first_);
      };
      residual_ = slope_.col(at) * deviation_.col(at) * inflation_;
      expected_ = offset_.col(at) - residual_ * deviation_.col(at);
      for (Eigen::Index i = 0; i < count_; ++i)
        expected_[i] += ellipsoid_.centres(col, static_cast<Index>(std::max(level(i), 0)));
      write(expected_.data(), out_.expected);
      write(&deviation_(0, at), out_.deviation);
      if (rows_.margins.empty()) continue;
      // A gap's value is NaN, and so is its residual after this.
      kernels().unstretch(rows_.margins[col], &value_(0, at), expected_.data(), count,
                          residual_.data());
      write(residual_.data(), out_.residual);
      if (out_.worst != nullptr) worst.add(rows_.residual_margins[col], residual_.data());
    }
    if (out_.worst != nullptr) worst.write_log_p(out_.worst + first_);
  }

  // By Fisher's approximation, the distance in k columns is normal around sqrt(k - 1/2), with the
  // same spread for every k.
  double as_if_complete(double squared, const Gaps& gaps) const {
    if (gaps.columns.empty()) return std::sqrt(squared);
    const double all = static_cast<double>(rows_.points.cols()) - 0.5;
    return std::sqrt(squared) + std::sqrt(all) -
           std::sqrt(all - static_cast<double>(gaps.columns.size()));
  }

  // From 0, or -1 if it is not known.
  int level(Eigen::Index i) const {
    return rows_.levels == nullptr ? 0 : std::max(rows_.levels[first_ + i], 0) - 1;
  }

  const Ellipsoid& ellipsoid_;
  const MatrixXd& products_;  // centres' * precision * centres
  const PlacedRows& rows_;
  const Placement& out_;
  Gaps gaps_;
  const Gaps complete_;
  Eigen::Index first_ = 0;
  Eigen::Index count_ = 0;
  // A row for each row of the run.
  ArrayXXd value_, offset_, slope_, deviation_;
  ArrayXd row_sum_, squared_, inflation_, residual_, expected_;
  MatrixXd along_;  // the slopes times the centres
  VectorXd pull_;
};

}  // namespace

void place_rows(const Ellipsoid& ellipsoid, const PlacedRows& rows, const Placement& out,
                Runner& runner) {
  const MatrixXd pulled = map(ellipsoid.precision).lazyProduct(map(ellipsoid.centres));
  const MatrixXd products = map(ellipsoid.centres).transpose().lazyProduct(pulled);
  const Index cols = rows.points.cols();
  const double cycles =
      static_cast<double>(Placer::kRows * (80 + cols * (20 + cols + ellipsoid.centres.cols))) / 2;
  runner.run_ranges(ceil_div(rows.points.rows(), Placer::kRows), cycles,
                    [&](Index begin, Index end) {
                      Placer placer(ellipsoid, products, rows, out);
                      for (Index run = begin; run < end; ++run) placer.place(run * Placer::kRows);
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
