#include "core/screen/margin.h"

#include <algorithm>
#include <cmath>

#include "core/columns/kernels.h"
#include "core/columns/order_statistics.h"
#include "core/columns/step.h"

namespace oddpoint::screen {
namespace {

using Values = std::vector<double>;

// More values than these hardly change a margin, or the two numbers of one side.
constexpr Index kMostValues = 2000;
constexpr Index kMostSideValues = 128;

// The bend at a typical distance runs from nearly 0 to sinh(kMostBend), which is 1,500.
constexpr double kLeastBend = 1e-4;
constexpr double kMostBend = 8;

// A gap is a jump in the distance from the median. Long tails seldom double in one step, and errors
// of units or digits do.
constexpr double kWidestStep = 2;

// The more values lie beyond it, the narrower a gap can be and still be no chance: in a tail, the
// log of the jump times their number is at most a unit exponential. Rounding explains the
// narrowest.
constexpr double kGapEvidence = 10;
constexpr double kNarrowestStep = 1.2;

// No gap counts within this many median deviations, which is 2.7 standard deviations.
constexpr double kBulkReach = 4;

// The standard deviations of the prior on the log scale's spread, below and above what the
// column's skew suggests.
constexpr double kBelowSkew = 0.2;
constexpr double kAboveSkew = 1;

// Rescaling a column must not move a value to the other side of a limit that it sits on.
constexpr double kSlack = 1 + 1e-9;

// Ranks at even steps, the same from either end.
std::vector<Index> even_ranks(Index count, Index most) {
  std::vector<Index> ranks(std::min(count, most));
  for (Index i = 0; 2 * i < ranks.size(); ++i) {
    ranks[i] = (2 * i + 1) * count / (2 * ranks.size());
    ranks[ranks.size() - 1 - i] = count - 1 - ranks[i];
  }
  return ranks;
}

Values sorted_values(const ScaledView& points, Index col) {
  Buffer present(points.rows());
  Index count = 0;
  for (Index row = 0; row < points.rows(); ++row) {
    present[count] = points(row, col);
    count += std::isnan(present[count]) ? 0 : 1;
  }
  Values sorted;
  if (count == 0) return sorted;
  for (const Row row : positions_at_ranks(present.data(), count, even_ranks(count, kMostValues)))
    sorted.push_back(present[row]);
  return sorted;
}

// Golden-section search.
template <class Loss>
double minimum_of(const Loss& loss, double low, double high) {
  constexpr double kGolden = 0.3819660112501051;
  double best = low + kGolden * (high - low);
  double least = loss(best);
  while (std::abs(high - low) > 0.01) {
    const double next = best + kGolden * (high - best);
    const double value = loss(next);
    if (value < least) {
      low = std::exchange(best, next);
      least = value;
    } else {
      high = std::exchange(low, next);
    }
  }
  return best;
}

// Maximum likelihood for sorted positive distances, given those on the `other` side.
Side fit_side(const Values& distances, const Values& other, bool is_distance) {
  const auto count = static_cast<double>(distances.size());
  Values used;
  for (const Index rank : even_ranks(distances.size(), kMostSideValues))
    used.push_back(distances[rank]);
  const double typical = used[used.size() / 2];
  // With this bend, a log-normal's two sides reach equally far. A few values show that better than
  // they show the shape of one side.
  const auto reach = [](const Values& side) { return side[9 * side.size() / 10]; };
  const double skew_bend = std::max(1 / reach(other) - 1 / reach(distances), 0.0);
  constexpr double kNormalReach = 1.645;
  const double skew = is_distance ? 0 : std::log1p(skew_bend * reach(distances)) / kNormalReach;
  double scale = 0;
  const auto loss = [&](double stretch) {
    const double bend = std::sinh(stretch) / typical;
    double sum = 0;
    double squares = 0;
    for (const double distance : used) {
      const double value = std::log1p(bend * distance);
      sum += value;
      squares += value * value;
    }
    const double variance = squares / static_cast<double>(used.size());
    scale = std::sqrt(variance) / bend;
    const double excess = std::sqrt(variance) - skew;
    const double surprise = excess / (excess < 0 ? kBelowSkew : kAboveSkew);
    return count * (std::log(scale) + sum / static_cast<double>(used.size())) +
           surprise * surprise / 2;
  };
  const double stretch = minimum_of(loss, kLeastBend, kMostBend);
  loss(stretch);
  return {std::sinh(stretch) / typical, scale, count};
}

// What is known of a column before its two sides are fitted.
struct Bulk {
  double trusted;  // the distance from the median within which values are taken to be ordinary
  double near;     // values within this distance are ordinary, whatever gaps lie before them
  double blur;     // a rounded value stands for an interval of this much on either side
};

// The trusted distances, and every farther one that a chain of steps reaches. So a long tail
// shapes the curve, and values beyond a gap do not. The trusted distance itself is among them,
// which gives an empty side a scale.
Values ordinary_distances(const Values& distances, const Bulk& bulk) {
  Values ordinary = {bulk.trusted};
  double farthest = bulk.trusted;
  for (const double distance : distances) {
    const auto beyond = static_cast<double>(distances.size() + 1 - ordinary.size());
    const double step = std::clamp(std::exp(kGapEvidence / beyond), kNarrowestStep, kWidestStep);
    if (distance > kSlack * std::max(step * (farthest + bulk.blur), bulk.near)) break;
    farthest = std::max(farthest, distance);
    ordinary.push_back(std::max(distance, bulk.blur));
  }
  std::inplace_merge(ordinary.begin(), ordinary.begin() + 1, ordinary.end());
  return ordinary;
}

Margin fit_margin(const Values& sorted, const MarginRules& rules, double least_scale) {
  const Index count = sorted.size();
  const double median = count == 0 ? 0 : sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
  // Values that tie with the median say nothing about the spread.
  Values below;
  Values above;
  for (const double value : sorted) {
    if (value != median) (value < median ? below : above).push_back(std::abs(value - median));
  }
  std::reverse(below.begin(), below.end());
  Values both(below.size() + above.size());
  std::merge(below.begin(), below.end(), above.begin(), above.end(), both.begin());
  double trusted = both.empty() ? 1 : least_scale;
  if (!both.empty()) {
    const auto rank =
        static_cast<Index>(rules.trusted_share * static_cast<double>(both.size() - 1));
    trusted = std::max(trusted, both[rank]);
  }

  const double step = std::min(trusted, recording_step(sorted.data(), count));
  const Bulk bulk = {trusted, both.empty() ? 0 : kBulkReach * both[both.size() / 2],
                     std::max(step / 2, least_scale)};
  below = ordinary_distances(below, bulk);
  above = ordinary_distances(above, bulk);
  return {median, fit_side(below, above, rules.is_distance),
          fit_side(above, below, rules.is_distance)};
}

}  // namespace

std::vector<Margin> fit_margins(const ScaledView& points, const MarginRules& rules,
                                Runner& runner) {
  std::vector<Margin> margins(points.cols());
  runner.run_ranges(
      points.cols(), 1e5 + 50 * static_cast<double>(points.rows()), [&](Index begin, Index end) {
        for (Index col = begin; col < end; ++col)
          margins[col] = fit_margin(sorted_values(points, col), rules, rules.least_scales[col]);
      });
  return margins;
}

void WorstCells::write_log_p(double* out) const {
  for (Index row = 0; row < count_; ++row) {
    if (cells_[row] == 0) continue;
    // Both tails of the normal curve, by the upper bound on Mills's ratio, which is within 7%.
    const double score = std::sqrt(squares_[row]);
    const double mills = 2 / (score + std::sqrt(squares_[row] + 8 / kPi));
    out[row] = std::log(cells_[row] * std::sqrt(2 / kPi) * mills) - squares_[row] / 2;
  }
}

void worst_cells(const ScaledView& points, const std::vector<Margin>& margins, double* log_p,
                 Runner& runner) {
  const auto score_runs = [&](Index begin, Index end) {
    std::array<double, WorstCells::kRows> values{};
    for (Index first = begin * values.size(); first < end * values.size(); first += values.size()) {
      const Index count = std::min(values.size(), points.rows() - first);
      WorstCells worst(count);
      for (Index col = 0; col < points.cols(); ++col) {
        columns::kernels().rescale(points.raw.column(col) + first, count, points.origin[col],
                                   points.factor[col], values.data());
        worst.add(margins[col], values.data());
      }
      worst.write_log_p(log_p + first);
    }
  };
  runner.run_ranges(ceil_div(points.rows(), WorstCells::kRows),
                    static_cast<double>(WorstCells::kRows * (40 + 10 * points.cols())), score_runs);
}

}  // namespace oddpoint::screen
