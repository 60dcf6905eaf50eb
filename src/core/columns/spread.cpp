#include "core/columns/spread.h"

#include <algorithm>
#include <cmath>

#include "core/columns/kernels.h"
#include "core/columns/order_statistics.h"
#include "core/columns/step.h"

namespace oddpoint {
namespace {

using simd::kGroup;

constexpr double kMadToSd = 1.482602218505602;

// A bitonic network for kGroup interleaved sequences. Places past the end share one spare place,
// which holds infinity.
std::vector<columns::SortStep> sorting_network(Index count) {
  std::vector<columns::SortStep> steps;
  const auto add_pass = [&](columns::SortStep::Kind kind, Index block) {
    const Index gap = block / 8;
    for (Index start = 0; start < count; start += block) {
      for (Index first = 0; first < gap; ++first) {
        columns::SortStep& step = steps.emplace_back();
        step.kind = kind;
        for (Index i = 0; i < 8; ++i) {
          // A merge compares the two halves of a block in mirror order.
          const Index within =
              kind == columns::SortStep::kMerge && i >= 4 ? gap - 1 - first : first;
          step.offsets[i] = static_cast<Row>(std::min(start + i * gap + within, count) * kGroup);
        }
      }
    }
  };
  add_pass(columns::SortStep::kSort, 8);
  for (Index merged = 16; merged < 2 * count; merged *= 2) {
    add_pass(columns::SortStep::kMerge, merged);
    for (Index block = merged / 8; block > 1; block /= 8)
      add_pass(columns::SortStep::kClean, std::max<Index>(block, 8));
  }
  return steps;
}

// The first position in 0 to `count` at which `holds` turns false.
template <class Test>
Index first_failure(Index count, const Test& holds) {
  Index first = 0;
  for (; count > 1; count -= count / 2) first += holds(first + count / 2 - 1) ? count / 2 : 0;
  return first + (count == 1 && holds(first) ? 1 : 0);
}

// The same summary as summarise_column(), read off one sorted lane.
ColumnSummary summarise_sorted(const double* lane, Index count) {
  const auto at = [&](Index i) { return lane[i * kGroup]; };
  const double centre = at((count - 1) / 2) + 0.5 * (at(count / 2) - at((count - 1) / 2));
  Index tied = 0;
  if (at(count / 2) == centre || at((count - 1) / 2) == centre) {
    tied = first_failure(count, [&](Index i) { return at(i) <= centre; }) -
           first_failure(count, [&](Index i) { return at(i) < centre; });
  }
  if (tied == count) return {centre, 0, 0, centre, centre, static_cast<double>(count)};

  // The smallest deviations are those of a window of neighbours around the centre.
  const auto deviation = [&](Index rank) {
    const Index low = first_failure(
        count - rank - 1, [&](Index i) { return centre - at(i) > at(i + rank + 1) - centre; });
    return std::max(centre - at(low), at(low + rank) - centre);
  };
  const double below = deviation((tied + count - 1) / 2);
  return {centre,
          kMadToSd * (below + 0.5 * (deviation((tied + count) / 2) - below)),
          1 - static_cast<double>(tied) / static_cast<double>(count),
          at(0),
          at(count - 1),
          static_cast<double>(count)};
}

ColumnSummary summarise_present(const double* values, Index count) {
  Buffer present(count);
  const auto end = std::remove_copy_if(values, values + count, present.begin(),
                                       [](double value) { return std::isnan(value); });
  const auto found = static_cast<Index>(end - present.begin());
  return found == 0 ? ColumnSummary{} : summarise_column(present.data(), found);
}

// A step matters only where values tie, or differ in their last digits alone.
ColumnSummary with_step(ColumnSummary summary, MatrixView data, Index col) {
  const bool has_ties = (1 - summary.untied) * summary.count > 1.5;
  const double size = std::abs(summary.centre) + (summary.high - summary.low);
  if (summary.spread > 0 && (has_ties || summary.spread < std::sqrt(kEpsilon) * size))
    summary.step = recording_step(data.column(col), data.rows);
  return summary;
}

}  // namespace

ColumnSummary summarise_column(const double* values, Index count) {
  const double centre = median(values, count);
  Buffer deviations(count);
  Index tied = 0;
  for (Index i = 0; i < count; ++i) {
    deviations[i] = std::abs(values[i] - centre);
    tied += deviations[i] == 0 ? 1 : 0;
  }
  if (tied == count) return {centre, 0, 0, centre, centre, static_cast<double>(count)};
  std::array<double, 2> ends{};
  columns::kernels().find_range(values, count, ends.data());
  return {centre,
          kMadToSd * quantiles(deviations.data(), count, {0.5}, tied)[0],
          1 - static_cast<double>(tied) / static_cast<double>(count),
          ends[0],
          ends[1],
          static_cast<double>(count)};
}

std::vector<ColumnSummary> summarise_columns(MatrixView data, bool has_gaps, Runner& runner) {
  std::vector<ColumnSummary> summaries(data.cols);
  const auto rows = static_cast<double>(data.rows);
  if (has_gaps || data.rows > 512 || data.cols < kGroup) {
    runner.run_ranges(data.cols, 30 * rows, [&](Index begin, Index end) {
      for (Index col = begin; col < end; ++col) {
        const auto summarise = has_gaps ? summarise_present : summarise_column;
        summaries[col] = with_step(summarise(data.column(col), data.rows), data, col);
      }
    });
    return summaries;
  }

  // Many short columns are sorted side by side, one per lane.
  const std::vector<columns::SortStep> network = sorting_network(data.rows);
  runner.run_ranges(ceil_div(data.cols, kGroup), 60 * rows, [&](Index begin, Index end) {
    Buffer lanes((data.rows + 1) * kGroup, kInfinity);
    for (Index first = begin * kGroup; first < end * kGroup; first += kGroup) {
      const Index width = std::min(kGroup, data.cols - first);
      for (Index lane = 0; lane < width; ++lane) {
        const double* column = data.column(first + lane);
#pragma GCC unroll 4
        for (Index row = 0; row < data.rows; ++row) lanes[row * kGroup + lane] = column[row];
      }
      prefetch(data, first + width, kGroup);
      columns::kernels().sort_lanes(lanes.data(), network.data(), network.size());
      for (Index lane = 0; lane < width; ++lane) {
        summaries[first + lane] =
            with_step(summarise_sorted(&lanes[lane], data.rows), data, first + lane);
      }
    }
  });
  return summaries;
}

Rows representative_rows(const ScaledView& points, Index count) {
  const Index rows = points.rows();
  if (count >= rows) count = rows;
  Buffer keys(rows, 0.0);
  for (Index col = 0; col < points.cols(); ++col) {
    columns::kernels().add_radial_key(points.raw.column(col), rows, points.origin[col],
                                      points.factor[col], keys.data());
  }
  std::vector<Index> ranks(count);
  for (Index i = 0; i < count; ++i) ranks[i] = (2 * i + 1) * rows / (2 * count);
  return positions_at_ranks(keys.data(), rows, ranks);
}

}  // namespace oddpoint
