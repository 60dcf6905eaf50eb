#include "core/neighbors/separation.h"

#include <cmath>

#include "core/columns/order_statistics.h"
#include "core/neighbors/kernels.h"
#include "core/neighbors/pairwise.h"
#include "core/random.h"

namespace oddpoint {
namespace {

// In robust spreads.
constexpr double kClearGap = 1;
constexpr double kWellBeyond = 3;

// In a fixed scrambled order, so that the first rows already cover the data.
Tiles scrambled(const ScaledView& reference) {
  Rows order = first_rows(reference.rows());
  Random random(0, 0);
  for (Index i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  return {reference, order};
}

Buffer measure(const Tiles& reference, const Tiles& queries, double floor, Runner& runner) {
  const Index rows = reference.rows();
  const Index rank = std::min(std::max<Index>(rows / 20, 2), rows - 1);
  const Index glance = std::min<Index>(rows / kTileRows * kTileRows, 96);
  Buffer result(queries.rows(), 0.0);
  const auto cycles = static_cast<double>(kTileRows * (100 + 10 * reference.dim()));
  runner.run_ranges(ceil_div(queries.rows(), kTileRows), cycles, [&](Index begin, Index end) {
    Buffer near(kTileRows * glance + 1);
    Buffer all(reference.padded_rows());
    for (Index first = begin * kTileRows; first < end * kTileRows; first += kTileRows) {
      const Index count = std::min(kTileRows, queries.rows() - first);
      tile_distances(reference, glance, queries, first, count, near.data(), glance);
      for (Index q = 0; q < count; ++q) {
        // Most rows have enough company among the first few reference rows.
        if (neighbors::kernels().count_within(&near[q * glance], glance, floor * floor) > rank)
          continue;
        tile_distances(reference, all.size(), queries, first + q, 1, all.data(), 0);
        if (neighbors::kernels().count_within(all.data(), rows / kTileRows * kTileRows,
                                              floor * floor) > rank)
          continue;
        const double radius = std::sqrt(all[positions_at_ranks(all.data(), rows, {rank})[0]]);
        if (radius > floor) result[first + q] = radius;
      }
    }
  });
  return result;
}

}  // namespace

Buffer remoteness(const ScaledView& reference, const ScaledView& queries, double floor,
                  Runner& runner) {
  return measure(scrambled(reference), Tiles(queries), floor, runner);
}

double separation_limit(const ScaledView& reference, const ScaledView& points, Runner& runner) {
  const Tiles tiles = scrambled(reference);
  Rows probes(std::min<Index>(reference.rows(), 48));
  for (Index i = 0; i < probes.size(); ++i)
    probes[i] = static_cast<Row>((2 * i + 1) * reference.rows() / (2 * probes.size()));
  const Buffer typical = measure(tiles, Tiles(reference, probes), 0, runner);
  const std::vector<double> bulk = quantiles(typical.data(), typical.size(), {0.25, 0.7});
  // Where remoteness varies by more than the columns' spreads, as in many dimensions, so must gaps.
  const double unit = std::max(1.0, (bulk[1] - bulk[0]) / 2);
  const double beyond = bulk[1] + kWellBeyond * unit;

  // Climbs from `start` through the points' radii, as far as the first clear gap.
  const auto climb = [&](const ScaledView& candidates, double start) {
    Buffer radii = measure(tiles, Tiles(candidates), start, runner);
    radii.erase(std::remove(radii.begin(), radii.end(), 0.0), radii.end());
    std::sort(radii.begin(), radii.end());
    for (const double radius : radii) {
      if (radius - start >= kClearGap * unit) return std::pair(start, true);
      start = radius;
    }
    return std::pair(start, false);
  };
  // The reference rows already bridge the thick part of a tail, which spares measuring it.
  double start = beyond - kClearGap * unit;
  if (points.rows() > 4 * reference.rows()) start = climb(reference, start).first;
  const auto [foot, has_gap] = climb(points, start);
  return has_gap ? foot + 0.9 * kClearGap * unit : kInfinity;
}

}  // namespace oddpoint
