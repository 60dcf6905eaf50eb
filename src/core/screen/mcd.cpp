#include "core/screen/mcd.h"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "core/columns/order_statistics.h"
#include "core/eigen_maps.h"

namespace oddpoint::screen {
namespace {

// Concentration steps end when the volume changes by less than this share for every four columns.
// With gaps they are also EM steps, and an exact relation can need this many.
constexpr double kSettledVolume = 0.02;
constexpr int kMostSteps = 40;

// Distances closer than this are tied, so that rounding error picks no rows.
constexpr double kTie = 1e-6;

// The tightest rows of skewed data give too thin an ellipsoid. So a last fit takes every row whose
// p-value is above this, the usual level for that step.
constexpr double kRefitAlpha = 0.025;

// A level's typical distance is drawn towards the common one by this many rows.
constexpr double kPriorRows = 10;

// Chance seldom makes a stretch of at least this many rows so many times thinner than its
// neighbours.
constexpr Index kLeastStretch = 20;
constexpr double kValleyDepth = 4;

// A small level's centre leans towards the rows that shaped it, and misses others. This factor on
// a distance evens that out.
double level_error(const Buffer& sizes, Index level, bool is_inside) {
  if (sizes.size() == 1) return 1;
  const double size = std::max(sizes[level], 2.0);
  return std::sqrt(size / (is_inside ? size - 1 : size + 1));
}

// Replaces each value by the log of the chance of one at least as high.
void to_upper_log_p(const Margin& margin, double* values, Index count) {
  std::array<double, WorstCells::kRows> both_tails{};
  for (Index first = 0; first < count; first += WorstCells::kRows) {
    const Index size = std::min(WorstCells::kRows, count - first);
    WorstCells cells(size);
    cells.add(margin, values + first);
    both_tails.fill(kNaN);
    cells.write_log_p(both_tails.data());
    for (Index i = 0; i < size; ++i) {
      double& value = values[first + i];
      const double beyond = both_tails[i] - std::log(2.0);
      value = value < margin.median ? std::log(1 - std::exp(beyond)) : beyond;
    }
  }
}

// Is some stretch of the values far thinner than one on each side of it?
bool has_valley(const Buffer& sorted) {
  const auto root = static_cast<Index>(std::sqrt(static_cast<double>(sorted.size())));
  const Index stretch = std::max(kLeastStretch, root);
  if (sorted.size() <= stretch) return false;
  const Index count = sorted.size() - stretch;
  const auto width = [&](Index i) { return sorted[i + stretch] - sorted[i]; };
  Buffer least_after(count + 1, kInfinity);
  for (Index i = count; i-- > 0;) least_after[i] = std::min(least_after[i + 1], width(i));
  double least_before = kInfinity;
  for (Index i = 0; i < count; ++i) {
    least_before = std::min(least_before, width(i));
    if (width(i) > kValleyDepth * std::max(least_before, least_after[i])) return true;
  }
  return false;
}

class McdFitter {
 public:
  McdFitter(MatrixView points, const int* levels, const McdRules& rules, Runner& runner)
      : points_(points),
        levels_(levels),
        rules_(rules),
        runner_(runner),
        zeros_(points.cols, 0.0),
        ones_(points.cols, 1.0),
        members_(static_cast<Index>(*std::max_element(levels, levels + points.rows))),
        has_gaps_(map(points).hasNaN()) {
    for (Row row = 0; row < points.rows; ++row) members_[level(row)].push_back(row);
  }

  Mcd fit() {
    start_at_medians();
    concentrate();
    const std::vector<bool> is_fellow = fellow_clusters();
    const double fellows =
        static_cast<double>(std::count(is_fellow.begin(), is_fellow.end(), true));
    const double trusted =
        std::max(rules_.trusted_share,
                 fellows / static_cast<double>(points_.rows) - (1 - rules_.clustered_share));

    Buffer log_p = measure();
    to_upper_log_p(margin_of(log_p, trusted), log_p.data(), log_p.size());
    refit(rows_where(first_rows(points_.rows), [&](Row row) {
      return shares_[row] > 0 || is_fellow[row] || log_p[row] > std::log(kRefitAlpha);
    }));
    leave_own_rows_out();
    const Margin margin = margin_of(measure(), trusted);
    return {cloud_, {cloud_.sizes, typical_, margin}, inside_, trusted};
  }

 private:
  Index level(Row row) const { return static_cast<Index>(levels_[row] - 1); }

  ScaledView unscaled(MatrixView values) const { return {values, zeros_.data(), ones_.data()}; }

  void start_at_medians() {
    cloud_.centres = Matrix(points_.cols, members_.size(), 0);
    cloud_.precision = Matrix(points_.cols, points_.cols, 0);
    map(cloud_.precision).setIdentity();
    Buffer present;
    for (Index own = 0; own < members_.size(); ++own) {
      const auto size = static_cast<double>(members_[own].size());
      cloud_.log_shares.push_back(std::log(size / static_cast<double>(points_.rows)));
      for (Index col = 0; col < points_.cols; ++col) {
        present.clear();
        for (const Row row : members_[own]) {
          if (!std::isnan(points_(row, col))) present.push_back(points_(row, col));
        }
        if (!present.empty()) cloud_.centres(col, own) = median(present.data(), present.size());
      }
    }
  }

  // Fits the nearer half of the rows, and then the tightest share again and again.
  void concentrate() {
    const double settled =
        kSettledVolume * (has_gaps_ ? 1 : std::max(static_cast<double>(points_.cols) / 4, 1.0));
    for (int step = 0; step <= kMostSteps; ++step) {
      const Buffer distances = measure();
      const double share = step == 0 ? 0.5 : rules_.tightest_share;
      const double edge = quantiles(distances.data(), points_.rows, {share})[0] + kTie;
      const double before = cloud_.log_volume;
      refit(rows_where(first_rows(points_.rows), [&](Row row) { return distances[row] <= edge; }));
      if (step > 0 && std::abs(cloud_.log_volume - before) < settled) break;
    }
    leave_own_rows_out();
  }

  void refit(Rows rows) {
    inside_ = std::move(rows);
    cloud_ = refit_cloud(cloud_.view(), points_, inside_, levels_, rules_.ridge, runner_);
  }

  // From here on, each row that shaped the cloud is measured as if it had not.
  void leave_own_rows_out() {
    shares_.assign(points_.rows, 0.0);
    for (const Row row : inside_) shares_[row] = 1 / static_cast<double>(inside_.size());
  }

  void place(const Placement& out, const double* shares) const {
    const int* levels = members_.size() > 1 ? levels_ : nullptr;
    place_rows(cloud_.view(), {unscaled(points_), levels, shares, {}, {}}, out, runner_);
  }

  // Each row's distance, as a multiple of its level's typical one.
  Buffer measure() {
    Buffer distances(points_.rows, 0.0);
    Placement out;
    out.distance = distances.data();
    place(out, shares_.empty() ? nullptr : shares_.data());
    for (Row row = 0; row < shares_.size(); ++row)
      distances[row] *= level_error(cloud_.sizes, level(row), shares_[row] > 0);
    learn_typical(distances);
    for (Row row = 0; row < points_.rows; ++row) distances[row] /= typical_[level(row)];
    return distances;
  }

  // Some levels scatter more widely than others.
  void learn_typical(const Buffer& distances) {
    typical_.assign(members_.size(), 1.0);
    if (members_.size() == 1) return;
    const auto usual = [&](const double* values, Index count) {
      return std::max(median(values, count), rules_.least_deviation);
    };
    const double common = usual(distances.data(), points_.rows);
    for (Index own = 0; own < members_.size(); ++own) {
      const Matrix values = take_rows({distances.data(), points_.rows, 1}, members_[own]);
      const auto size = static_cast<double>(values.rows());
      typical_[own] = std::pow(usual(values.column(0), values.rows()) / common,
                               (size - 1) / (size + kPriorRows));
    }
  }

  Margin margin_of(const Buffer& distances, double trusted) const {
    return fit_margins(unscaled({distances.data(), distances.size(), 1}),
                       {trusted, &rules_.least_deviation, true}, runner_)[0];
  }

  // If the rows inside are themselves several clusters, one more nearby is no outlier. Then this
  // marks the rows within twice their radius.
  std::vector<bool> fellow_clusters() const {
    std::vector<bool> is_fellow(points_.rows);
    if (members_.size() > 1) return is_fellow;
    Eigen::MatrixXd filled = map(points_);
    if (has_gaps_) {
      Placement out;
      out.expected = filled.data();
      place(out, nullptr);
      filled = map(points_).array().isNaN().select(filled, map(points_));
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(map(cloud_.precision.view()));
    const Eigen::VectorXd along_longest = filled * axes.eigenvectors().col(0);
    Buffer sorted;
    for (const Row row : inside_) sorted.push_back(along_longest[row]);
    std::sort(sorted.begin(), sorted.end());
    if (!has_valley(sorted)) return is_fellow;

    const Eigen::VectorXd radius =
        (filled.rowwise() - map(cloud_.centres.view()).col(0).transpose()).rowwise().norm();
    double farthest = 0;
    for (const Row row : inside_) farthest = std::max(farthest, radius[row]);
    for (Row row = 0; row < points_.rows; ++row) is_fellow[row] = radius[row] <= 2 * farthest;
    return is_fellow;
  }

  MatrixView points_;
  const int* levels_;
  const McdRules& rules_;
  Runner& runner_;
  Buffer zeros_, ones_;
  std::vector<Rows> members_;  // of each level
  bool has_gaps_;
  Cloud cloud_;
  Rows inside_;
  Buffer shares_;  // each row's own share in the cloud; empty while it concentrates
  Buffer typical_;
};

}  // namespace

Mcd fit_mcd(MatrixView points, const int* levels, const McdRules& rules, Runner& runner) {
  return McdFitter(points, levels, rules, runner).fit();
}

void distance_log_p(const DistanceLaw& law, const MeasuredRows& rows, double* log_p,
                    Runner& runner) {
  runner.run_ranges(rows.count, 100, [&](Index begin, Index end) {
    Buffer values(end - begin, kNaN);
    for (Index row = begin; row < end; ++row) {
      if (std::isnan(rows.distances[row])) continue;
      const auto level = static_cast<Index>(rows.levels == nullptr ? 0 : rows.levels[row] - 1);
      values[row - begin] = rows.distances[row] *
                            level_error(law.sizes, level, rows.shares[row] > 0) /
                            law.typical[level];
    }
    to_upper_log_p(law.margin, values.data(), values.size());
    for (Index row = begin; row < end; ++row) {
      if (!std::isnan(values[row - begin])) log_p[row] = values[row - begin];
    }
  });
}

}  // namespace oddpoint::screen
