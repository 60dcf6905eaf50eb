#include "core/screen/margin.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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
constexpr double kMostBend = 8;

// A jump is the ratio of one distance from the median to the last. Rounding explains the narrowest.
// Long tails seldom double in one jump, and errors of units or digits do. Between the two, the
// values beyond a jump count for less and less.
constexpr double kNarrowestJump = 1.2;
constexpr double kWidestJump = 2;

// No jump counts within this many median deviations, which is 2 standard deviations.
constexpr double kBulkReach = 3;

// The standard deviation of the prior on the log scale's spread, below what the column's skew
// suggests. Above, it is 1, which is next to no prior.
constexpr double kBelowSkew = 0.2;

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

// Golden-section search. R's own cannot be called from the core's threads.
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

// The ordinary distances on one side of the median, in rising order.
struct Distances {
  Values values;
  Values weights;
  double reach;  // the farthest

  double count() const { return std::accumulate(weights.begin(), weights.end(), 0.0); }
  // Of the distances in the outer half, which show a long tail best.
  double outer_mean() const {
    double sum = 0;
    double before = 0;
    const double half = count() / 2;
    for (Index i = 0; i < values.size(); ++i) {
      before += weights[i];
      sum += std::clamp(before - half, 0.0, weights[i]) * values[i];
    }
    return sum / half;
  }
};

// Maximum likelihood for one side, given the `other`.
Side fit_side(const Distances& side, const Distances& other, bool is_distance) {
  const double count = side.count();
  const std::vector<Index> used = even_ranks(side.values.size(), kMostSideValues);
  const double outer = side.outer_mean();
  const double typical = outer / 2;
  // With this bend, a log-normal's two sides reach equally far. A few values show that better than
  // they show the shape of one side. For normal data the outer mean is 1.27 standard deviations.
  const double skew_bend = std::max(1 / other.outer_mean() - 1 / outer, 0.0);
  const double skew = is_distance ? 0 : std::log1p(skew_bend * outer) / 1.27;
  double scale = 0;
  Values logs(used.size());
  const auto loss = [&](double stretch) {
    const double bend = std::sinh(stretch) / typical;
    double weight = 0;
    double sum = 0;
    double squares = 0;
    for (Index i = 0; i < used.size(); ++i) logs[i] = 1 + bend * side.values[used[i]];
    columns::kernels().logarithms(logs.data(), used.size(), 0);
    for (Index i = 0; i < used.size(); ++i) {
      const double share = side.weights[used[i]];
      weight += share;
      sum += share * logs[i];
      squares += share * logs[i] * logs[i];
    }
    const double deviation = std::sqrt(squares / weight);
    scale = deviation / bend;
    const double surprise = (deviation - skew) / (deviation < skew ? kBelowSkew : 1);
    return count * (std::log(scale) + sum / weight) + surprise * surprise / 2;
  };
  const double stretch = minimum_of(loss, 0, kMostBend);
  loss(stretch);
  return {std::sinh(stretch) / typical, scale, count + 1, side.reach};
}

// What is known of a column before its two sides are fitted.
struct Bulk {
  double trusted;  // the distance from the median within which values are taken to be ordinary
  double near;     // jumps are measured from at least this far out
  double ratio;    // the usual jump, which is large in a series of dilutions
  double blur;     // a rounded value stands for an interval of this much on either side
};

// The trusted distances, and every farther one that a chain of small jumps reaches. So a long tail
// shapes the curve, and values beyond a wide jump do not. The trusted distance itself is among
// them, which gives an empty side a scale.
Distances ordinary_distances(const Values& distances, const Bulk& bulk) {
  const auto beyond = std::upper_bound(distances.begin(), distances.end(), bulk.trusted);
  Distances side = {{distances.begin(), beyond}, {}, bulk.trusted};
  side.values.push_back(bulk.trusted);
  for (double& value : side.values) value = std::max(value, bulk.blur);
  side.weights.assign(side.values.size(), 1);
  for (auto next = beyond; next != distances.end(); ++next) {
    const double last = side.values.back();
    const double jump =
        *next / std::max(last + bulk.blur, bulk.near) / std::max(bulk.ratio / kNarrowestJump, 1.0);
    const double room = jump <= kNarrowestJump
                            ? 1
                            : std::log(kWidestJump / jump) / std::log(kWidestJump / kNarrowestJump);
    if (room <= 0) break;
    side.weights.push_back(std::min(side.weights.back(), room * room));
    side.values.push_back(*next);
    side.reach += side.weights.back() * (*next - last);
  }
  return side;
}

// The median jump between different distances, up to the trusted one.
double usual_jump(const Values& distances, double trusted) {
  Values jumps = {1};
  for (Index i = 1; i < distances.size() && distances[i] <= trusted; ++i) {
    if (distances[i] > (1 + std::sqrt(kEpsilon)) * distances[i - 1])
      jumps.push_back(distances[i] / distances[i - 1]);
  }
  return median(jumps.data(), jumps.size());
}

Margin fit_margin(const Values& sorted, const MarginRules& rules, double least_scale) {
  const Index count = sorted.size();
  const double median = count == 0 ? 0 : sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
  // Values that tie with the median say nothing about the spread.
  const auto [first_tie, after_ties] = std::equal_range(sorted.begin(), sorted.end(), median);
  Values below(std::make_reverse_iterator(first_tie), sorted.rend());
  Values above(after_ties, sorted.end());
  for (double& value : below) value = median - value;
  for (double& value : above) value -= median;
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
                     usual_jump(above, trusted), std::max(step / 2, least_scale)};
  const Distances lower = ordinary_distances(below, bulk);
  const Distances upper = ordinary_distances(above, bulk);
  return {median, fit_side(lower, upper, rules.is_distance),
          fit_side(upper, lower, rules.is_distance)};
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

void normal_scores(const ScaledView& points, const std::vector<Margin>& margins, double* out,
                   Runner& runner) {
  runner.run_ranges(points.rows(), 10 * static_cast<double>(points.cols()),
                    [&](Index begin, Index end) {
                      for (Index col = 0; col < points.cols(); ++col) {
                        double* run = out + col * points.rows() + begin;
                        columns::kernels().rescale(points.raw.column(col) + begin, end - begin,
                                                   points.origin[col], points.factor[col], run);
                        kernels().to_scores(margins[col], run, end - begin);
                      }
                    });
}

}  // namespace oddpoint::screen
