#include "core/ransac/shape_model.h"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <cmath>

namespace oddpoint::ransac {
namespace {

using Point = Eigen::Vector3d;  // in two columns, the third coordinate is 0
using Square = Eigen::Matrix3d;

// A sphere is at rest when a step explains less than this share of the squared distances. The
// next step would then be far below the noise.
constexpr double kLeastGain = 1e-3;
constexpr int kMostSteps = 8;  // clutter can go on growing a sphere for ever

// A hypothesis, by its parts.
struct Parts {
  explicit Parts(double* hypothesis)
      : anchor(hypothesis), axis(hypothesis + 3), radius(hypothesis[6]) {}
  Eigen::Map<Point> anchor;
  Eigen::Map<Point> axis;
  double& radius;
};

// The means and covariances of the terms of shape_products().
struct Moments {
  Moments(bool is_radial, const double* hypothesis, MatrixView points, const Marks& members) {
    std::array<double, 25> products{};
    kernels().shape_products(is_radial, as_figure(hypothesis), points, members.data(),
                             products.data());
    const auto cols = static_cast<Eigen::Index>(points.cols);
    const Eigen::Map<Eigen::MatrixXd> sums(products.data(), cols + 2, cols + 2);
    const double count = sums(cols, cols);
    last_mean = sums(cols, cols + 1) / count;
    last_square = sums(cols + 1, cols + 1) / count;
    for (Eigen::Index i = 0; i < cols; ++i) {
      mean[i] = sums(i, cols) / count;
      with_last[i] = sums(i, cols + 1) / count - mean[i] * last_mean;
      for (Eigen::Index j = 0; j <= i; ++j)
        covariance(i, j) = covariance(j, i) = sums(i, j) / count - mean[i] * mean[j];
    }
    // An absent third column gets the largest variance, so that it is never a normal.
    if (cols == 2) covariance(2, 2) = 2 * covariance.trace();
  }

  // The least squares slopes of the last term on the others.
  Point slopes() const { return covariance.inverse() * with_last; }

  Point mean = Point::Zero();
  Point with_last = Point::Zero();
  Square covariance = Square::Zero();
  double last_mean;
  double last_square;
};

// Total least squares: the normal is the direction of least variance, and a line runs along the
// direction of most.
void refit_flat(Form form, MatrixView points, const Marks& members, double* hypothesis) {
  const Moments moments(false, hypothesis, points, members);
  const Eigen::SelfAdjointEigenSolver<Square> directions(moments.covariance);
  Parts parts(hypothesis);
  parts.anchor += moments.mean;
  parts.axis = directions.eigenvectors().col(form == Form::kLineInSpace ? 2 : 0);
}

// On a sphere, the squared length is linear in the coordinates (Kasa, 1976). That fit is biased
// for short arcs, so Gauss-Newton steps on the true distances follow.
void refit_round(MatrixView points, const Marks& members, double* hypothesis) {
  Parts parts(hypothesis);
  if (parts.radius == 0) {
    const Moments moments(false, hypothesis, points, members);
    const Point move = moments.slopes() / 2;
    parts.anchor += move;
    parts.radius = std::sqrt(moments.last_mean - 2 * move.dot(moments.mean) + move.squaredNorm());
  }
  for (int step = 0; step < kMostSteps; ++step) {
    const Moments moments(true, hypothesis, points, members);
    const Point move = moments.slopes();
    parts.anchor += move;
    parts.radius += moments.last_mean - move.dot(moments.mean);
    const double gain = move.dot(moments.with_last) + moments.last_mean * moments.last_mean;
    if (!(gain > kLeastGain * moments.last_square)) return;
  }
}

bool is_valid(const double* hypothesis) {
  return std::all_of(hypothesis, hypothesis + kFigureSize,
                     [](double value) { return std::isfinite(value); }) &&
         as_figure(hypothesis).radius >= 0;
}

}  // namespace

Figure as_figure(const double* hypothesis) {
  return {{hypothesis[0], hypothesis[1], hypothesis[2]},
          {hypothesis[3], hypothesis[4], hypothesis[5]},
          hypothesis[6]};
}

ShapeModel::ShapeModel(Form form, MatrixView points, Recording recording)
    : form_(form), points_(points), shift_(recording.shift) {
  shape_.rows = points.rows;
  shape_.sample_size =
      form == Form::kLineInSpace ? 2 : points.cols + (form == Form::kRound ? 1 : 0);
  shape_.parameters = shape_.sample_size;
  shape_.hypothesis_size = kFigureSize;
  shape_.step = recording.step;
  shape_.trial_cycles = 1500;
}

bool ShapeModel::propose(Row* sample, Random* /*spare*/, double* hypothesis) const {
  const auto point = [&](Index i) {
    const Row row = sample[i];
    return Point(points_(row, 0), points_(row, 1), points_.cols == 3 ? points_(row, 2) : 0);
  };
  // The sides from the first point to the others. The third axis stands in for a missing one.
  Square sides = Point::UnitZ().transpose().replicate<3, 1>();
  Point half_squares = Point::Zero();
  for (Index i = 1; i < shape_.sample_size; ++i) {
    const auto at = static_cast<Eigen::Index>(i - 1);
    sides.row(at) = point(i) - point(0);
    half_squares[at] = sides.row(at).squaredNorm() / 2;
  }
  std::fill_n(hypothesis, kFigureSize, 0.0);
  Parts parts(hypothesis);
  parts.anchor = point(0);
  if (form_ == Form::kRound) {
    const Point to_centre = sides.inverse() * half_squares;
    parts.anchor += to_centre;
    parts.radius = to_centre.norm();
  } else {
    parts.axis = sides.row(0);
    if (form_ == Form::kFlat) parts.axis = sides.row(0).cross(sides.row(1));
    parts.axis /= parts.axis.norm();
  }
  // Points in a line give a sphere so large that its distances are all rounding error.
  return is_valid(hypothesis) && parts.radius * kTieTolerance < 1;
}

void ShapeModel::residuals(const Hypothesis& hypothesis, double* out) const {
  kernels().shape_distances(form_, as_figure(hypothesis.data()), points_, points_.rows, out);
}

void ShapeModel::screen(const double* hypotheses, Index rows, double* out) const {
  Buffer distances(rows);
  for (Index lane = 0; lane < simd::kGroup; ++lane) {
    kernels().shape_distances(form_, as_figure(hypotheses + lane * kFigureSize), points_, rows,
                              distances.data());
    for (Index row = 0; row < rows; ++row) out[row * simd::kGroup + lane] = distances[row];
  }
}

bool ShapeModel::refit(const Marks& members, Hypothesis& hypothesis) const {
  Hypothesis next = hypothesis;
  if (form_ == Form::kRound) {
    refit_round(points_, members, next.data());
  } else {
    refit_flat(form_, points_, members, next.data());
  }
  if (!is_valid(next.data())) return false;
  hypothesis = std::move(next);
  return true;
}

// A random weighted sum of the coordinates is the same only for copies of a point.
Buffer ShapeModel::fingerprints() const {
  Random random(0, 0);
  const Figure oblique{{}, {1 + random.uniform(), 1 + random.uniform(), 1 + random.uniform()}, 0};
  Buffer places(points_.rows);
  kernels().shape_distances(Form::kFlat, oblique, points_, points_.rows, places.data());
  return places;
}

double ShapeModel::rounding(const Hypothesis& hypothesis) const {
  // A sum of squares is solved, which costs digits beyond those of the coordinates.
  const double size = Point(hypothesis.data()).norm() + hypothesis.back() + 1;
  return kEpsilon * (kClearOfRounding * size + 8 * shift_);
}

}  // namespace oddpoint::ransac
