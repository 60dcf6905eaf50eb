#include "core/neighbors/nearest.h"

#include <cmath>

namespace oddpoint {
namespace {

// Keeps the k least of what it is offered, sorted. Insertion beats a heap at the usual sizes.
void offer(Neighbors& best, Index k, const Neighbor& candidate) {
  if (best.size() < k) {
    best.push_back(candidate);
  } else if (!(candidate < best.back())) {
    return;
  }
  Index at = best.size() - 1;
  for (; at > 0 && candidate < best[at - 1]; --at) best[at] = best[at - 1];
  best[at] = candidate;
}

}  // namespace

Rows candidate_rows(const ScaledView& points, const ScaledView& queries, Metric metric, Index k) {
  constexpr Index kFewQueries = 8;
  constexpr Index kProbeStep = 64;
  if (queries.rows() > kFewQueries || points.rows() < 4 * kProbeStep * k)
    return first_rows(points.rows());
  const Tiles tiles(points);
  const Tiles asked(queries);
  Buffer distances(tiles.padded_rows());
  std::vector<char> is_near(points.rows());
  for (Index query = 0; query < queries.rows(); ++query) {
    const double* point = asked.point(query);
    neighbors::kernels().distances(
        {metric, tiles.cols(), &point, 1, tiles.point(0), distances.size(), distances.data(), 0});
    // Rows at different distances are distinct, so k of those bound how far to look.
    std::vector<double> probes = {0, kInfinity};
    for (Index row = 0; row < points.rows(); row += kProbeStep) probes.push_back(distances[row]);
    std::sort(probes.begin(), probes.end());
    probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
    const double reach = probes[std::min(k, probes.size() - 1)];
    for (Index row = 0; row < points.rows(); ++row) {
      if (distances[row] <= reach) is_near[row] = 1;
    }
  }
  Rows rows;
  for (Row row = 0; row < points.rows(); ++row) {
    if (is_near[row] != 0) rows.push_back(row);
  }
  return rows;
}

NeighborSearch::NeighborSearch(const ScaledView& points, const Rows& rows, Metric metric,
                               Index queries, Runner& runner)
    : metric_(metric), distinct_(points, rows), tree_(points, distinct_.first, queries, runner) {}

std::vector<Neighbors> NeighborSearch::nearest(const Tiles& queries, Index tile, Index k,
                                               const Remap& remap) const {
  const auto find_within = neighbors::kernels().find_within;
  Sweep sweep(tree_, metric_, queries, tile);
  std::vector<Neighbors> lists(sweep.count());
  for (Neighbors& list : lists) list.reserve(std::min(k, tree_.size()));
  std::array<Row, Sweep::kMaxRun> found{};

  sweep.run([&](Index query, double* distances, Index first, Index places) {
    if (remap) remap(query, distances, first, std::min(places, tree_.size() - first));
    double& reach = sweep.reach[query];
    Neighbors& best = lists[query];
    const Index count = find_within(distances, places, reach, found.data());
    for (Index i = 0; i < count; ++i) {
      const double distance = distances[found[i]];
      const Index place = first + found[i];
      if (distance > reach || distance == 0 || place >= tree_.size()) continue;
      offer(best, k, {distance, group_at(place), static_cast<Row>(place)});
      if (best.size() == k) reach = best.back().distance;
    }
  });
  return lists;
}

double NeighborSearch::cycles_per_tile() const {
  const auto dim = static_cast<double>(tree_.tiles().cols());
  const double visited = std::min(static_cast<double>(tree_.size()), 100 * std::pow(1.6, dim));
  return kTileRows * (3000 + visited * dim / 16);
}

Matrix nearest_rows(const ScaledView& points, const ScaledView& queries, Metric metric, Index k,
                    Runner& runner) {
  const NeighborSearch search(points, candidate_rows(points, queries, metric, k), metric,
                              queries.rows(), runner);
  const KdTree ordered(queries, first_rows(queries.rows()), queries.rows(), runner);
  Matrix result(queries.rows(), k, kNaN);
  const Index tiles = ceil_div(queries.rows(), kTileRows);
  runner.run_ranges(tiles, search.cycles_per_tile(), [&](Index begin, Index end) {
    for (Index tile = begin; tile < end; ++tile) {
      const std::vector<Neighbors> lists = search.nearest(ordered.tiles(), tile, k);
      for (Index q = 0; q < lists.size(); ++q) {
        const Row query = ordered.rows()[tile * kTileRows + q];
        for (Index i = 0; i < lists[q].size(); ++i) {
          result(query, i) = search.distinct().first[lists[q][i].group];
        }
      }
    }
  });
  return result;
}

}  // namespace oddpoint
