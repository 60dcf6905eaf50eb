#include "core/screen/ellipsoid.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/screen/gaps.h"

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
// the Schur complement of its gaps.
struct Remainder {
  Remainder(const Ellipsoid& ellipsoid, const Gaps& gaps) : root(gaps.root()) {
    const auto precision = map(ellipsoid.precision);
    cross.resize(gaps.count(), precision.cols());
    for (Eigen::Index i = 0; i < gaps.count(); ++i) cross.row(i) = precision.col(gaps.column(i));
    gaps.apply_root(cross);
    cross_centres = cross.lazyProduct(map(ellipsoid.centres));
    deviation = (precision.diagonal() - cross.colwise().squaredNorm().transpose())
                    .cwiseMax(kEpsilon * precision.diagonal())
                    .cwiseSqrt()
                    .cwiseInverse();
    for (Eigen::Index i = 0; i < gaps.count(); ++i) deviation[gaps.column(i)] = root.col(i).norm();
  }

  MatrixXd root;           // see Gaps
  MatrixXd cross;          // root times the gaps' rows of the precision
  MatrixXd cross_centres;  // cross times the centres
  VectorXd deviation;      // of each cell, given the row's other cells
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
        wants_cells_(out.expected != nullptr || out.residual != nullptr || out.worst != nullptr),
        gaps_(ellipsoid.precision),
        remainder_(ellipsoid, gaps_),
        complete_deviation_(remainder_.deviation) {}

  void place(Index first) {
    first_ = signed_size(first);
    count_ = signed_size(std::min(kRows, rows_.points.rows() - first));
    measure();
    if (out_.best_level != nullptr)
      along_.noalias() = slope_.matrix().lazyProduct(map(ellipsoid_.centres));
    for (Eigen::Index i = 0; i < count_; ++i) finish_row(i);
    if (wants_cells_) write_cells();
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
      vectors.rescale(value, count, ellipsoid_.centres(col, 0), 1, &offset_(0, signed_size(col)));
      for (Eigen::Index i = 0; rows_.levels != nullptr && i < count_; ++i)
        offset_(i, signed_size(col)) = value[i] - centre(i, col);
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
    deviation_.resizeLike(value_);
    for (Eigen::Index col = 0; wants_cells_ && col < value_.cols(); ++col)
      deviation_.col(col) = complete_deviation_[col];
    inflation_.setOnes(count_);
  }

  // Moves each gap to its mean given the row's other cells, where the slope along it is 0.
  void allow_for_gaps(Eigen::Index i) {
    const bool is_new = gaps_.take(rows_.points.raw, static_cast<Index>(first_ + i));
    pull_.resize(gaps_.count());
    for (Eigen::Index gap = 0; gap < gaps_.count(); ++gap)
      pull_[gap] = slope_(i, gaps_.column(gap));
    gaps_.apply_root(pull_);
    squared_[i] -= pull_.squaredNorm();
    if (!wants_cells_ && out_.best_level == nullptr) return;

    if (is_new) remainder_ = Remainder(ellipsoid_, gaps_);
    slope_.row(i) -= pull_.transpose().lazyProduct(remainder_.cross).array();
    for (Eigen::Index gap = 0; gap < gaps_.count(); ++gap) {
      offset_(i, gaps_.column(gap)) = -remainder_.root.col(gap).dot(pull_);
      slope_(i, gaps_.column(gap)) = 0;
    }
    deviation_.row(i) = remainder_.deviation.transpose();
    if (out_.best_level != nullptr)
      along_.row(i) = slope_.row(i).matrix().lazyProduct(map(ellipsoid_.centres));
  }

  void finish_row(Eigen::Index i) {
    const bool has_gaps = std::isnan(row_sum_[i]);
    if (has_gaps) allow_for_gaps(i);
    const Eigen::Index gaps = has_gaps ? gaps_.count() : 0;
    const double squared = std::max(squared_[i], 0.0);
    if (rows_.shares != nullptr && rows_.shares[first_ + i] > 0)
      inflation_[i] = without_own_share(squared, rows_.shares[first_ + i]);
    if (level(i) < 0 || gaps == value_.cols()) return;
    if (out_.distance != nullptr)
      out_.distance[first_ + i] = as_if_complete(squared * inflation_[i], gaps);
    if (out_.best_level != nullptr) write_best_level(i, squared, gaps);
  }

  void write_best_level(Eigen::Index i, double squared, Eigen::Index gaps) const {
    const Eigen::Index own = level(i);
    const MatrixXd& unseen = remainder_.cross_centres;
    double least = kInfinity;
    double best = 0;
    for (Eigen::Index other = 0; other < along_.cols(); ++other) {
      double apart = products_(other, other) - 2 * products_(other, own) + products_(own, own);
      if (gaps > 0) apart -= (unseen.col(other) - unseen.col(own)).squaredNorm();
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
      if (rows_.levels == nullptr) expected_ += ellipsoid_.centres(col, 0);
      for (Eigen::Index i = 0; rows_.levels != nullptr && i < count_; ++i)
        expected_[i] += centre(i, col);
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
  double as_if_complete(double squared, Eigen::Index gaps) const {
    if (gaps == 0) return std::sqrt(squared);
    const double all = static_cast<double>(rows_.points.cols()) - 0.5;
    return std::sqrt(squared) + std::sqrt(all) - std::sqrt(all - static_cast<double>(gaps));
  }

  // From 0, or -1 if it is not known.
  int level(Eigen::Index i) const {
    return rows_.levels == nullptr ? 0 : std::max(rows_.levels[first_ + i], 0) - 1;
  }

  double centre(Eigen::Index i, Index col) const {
    return ellipsoid_.centres(col, static_cast<Index>(std::max(level(i), 0)));
  }

  const Ellipsoid& ellipsoid_;
  const MatrixXd& products_;  // centres' * precision * centres
  const PlacedRows& rows_;
  const Placement& out_;
  bool wants_cells_;
  Gaps gaps_;
  Remainder remainder_;  // for those gaps
  VectorXd complete_deviation_;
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

}  // namespace oddpoint::screen
