// The sums of all rows among themselves, in which each pair's kernel value serves both its rows.
#include <cmath>

#include "core/columns/kernels.h"
#include "core/parzen/direct.h"
#include "core/parzen/interior.h"

namespace oddpoint::parzen {
namespace {

// Runs of rows, each with its box and the squared distance beyond which no row matters to its rows.
class Spans {
 public:
  Spans(Index count, Index dim) : boxes_(2 * dim, count), reaches_(count, 0.0) {
    for (Index at = 0; at < count * 2 * dim; ++at)
      boxes_.column(0)[at] = at % 2 == 0 ? kInfinity : -kInfinity;
  }

  void include(Index span, const Tiles& tiles, Index tile, double reach) {
    reaches_[span] = std::max(reaches_[span], reach);
    double* box = boxes_.column(span);
    for (Index col = 0; col < tiles.cols(); ++col, box += 2) {
      std::array<double, 2> ends{};
      columns::kernels().find_range(tiles.point(tile * kTileRows) + col * kTileRows, kTileRows,
                                    ends.data());
      box[0] = std::min(box[0], ends[0]);
      box[1] = std::max(box[1], ends[1]);
    }
  }

  // Up to a power of 2 the Euclidean gap is a lower bound, and above it the largest one.
  bool are_near(Index one, Index other, Metric metric) const {
    const double* a = boxes_.column(one);
    const double* b = boxes_.column(other);
    double squared = 0;
    for (Index at = 0; at < boxes_.rows(); at += 2) {
      const double gap = std::max({a[at] - b[at + 1], b[at] - a[at + 1], 0.0});
      squared = metric.power <= 2 ? squared + gap * gap : std::max(squared, gap * gap);
    }
    return squared <= std::max(reaches_[one], reaches_[other]);
  }

 private:
  Matrix boxes_;
  Buffer reaches_;
};

}  // namespace

// Adds the terms of one tile's rows and a run of `places` to both, or to the tile alone if the run
// is that tile.
void TreeSum::meet(Index tile, Index first, Index places, double* totals) const {
  constexpr Index kBatch = 4;
  const Tiles& tiles = sources_.tiles();
  alignas(64) std::array<double, kBatch * Sweep::kMaxRun> distances;  // NOLINT(*-member-init)
  std::array<const double*, kBatch> points{};
  const Index end = std::min((tile + 1) * kTileRows, tiles.rows());
  const auto measure = neighbors::kernels().distances;
  const auto profile_sum = kernels().profile_sum;
  ProfileJob run = job(nullptr, first, places);
  run.row_sums = first == tile * kTileRows ? nullptr : totals + first;
  for (Index query = tile * kTileRows; query < end; query += kBatch) {
    const Index count = std::min(kBatch, end - query);
    for (Index q = 0; q < count; ++q) points[q] = tiles.point(query + q);
    measure({problem_.metric, tiles.cols(), points.data(), count, tiles.point(first), places,
             distances.data(), places});
    for (Index q = 0; q < count; ++q) {
      if (run.row_sums == nullptr) hide_self(query + q, &distances[q * places], first, places);
      run.distances = &distances[q * places];
      run.folding.query = points[q];
      run.query_weight = weights_[query + q];
      totals[query + q] += profile_sum(run);
    }
  }
}

// Blocks of tiles meet as in a round-robin tournament: within a round no two tasks share a block,
// so they need no locks and add in a fixed order.
void TreeSum::sum_all_pairs(double pair_cycles, double* sums, Runner& runner) const {
  const Tiles& tiles = sources_.tiles();
  const Index count = query_tiles();
  const auto longest =
      std::clamp<Index>(static_cast<Index>(std::sqrt(1e8 / pair_cycles)) / kTileRows, 1, 64);
  const Index block = std::clamp<Index>(count / 16, std::min<Index>(4, longest), longest);
  const Index blocks = ceil_div(count, block) | 1U;
  const Index run = (tiles.cols() > 16 ? 128 : Sweep::kMaxRun) / kTileRows;
  Buffer totals(tiles.padded_rows(), 0.0);

  // A row's sum within its own tile bounds how far away the rows that matter to it can be.
  Spans tile_spans(count, tiles.cols());
  Spans block_spans(blocks, tiles.cols());
  runner.run_ranges(
      blocks, static_cast<double>(block * kTileRows * kTileRows) * pair_cycles,
      [&](Index begin, Index end) {
        for (Index tile = begin * block; tile < std::min(end * block, count); ++tile) {
          const Index first = tile * kTileRows;
          meet(tile, first, kTileRows, totals.data());
          const double least = *std::min_element(
              &totals[first], totals.data() + std::min(first + kTileRows, tiles.rows()));
          tile_spans.include(tile, tiles, tile, reach(least, 0, problem_.tolerance));
          block_spans.include(tile / block, tiles, tile, reach(least, 0, problem_.tolerance));
        }
      });

  const Interior interior(problem_, tiles, weights_.data());
  interior.add_to(totals.data(), runner);
  const auto must_meet = [&](Index one, Index other) {
    return !interior.joins(one, other) && tile_spans.are_near(one, other, problem_.metric);
  };
  const auto meet_blocks = [&](Index later, Index earlier) {
    if (!block_spans.are_near(later, earlier, problem_.metric)) return;
    for (Index tile = later * block; tile < std::min((later + 1) * block, count); ++tile) {
      const Index end = std::min((earlier + 1) * block, tile);
      for (Index first = earlier * block; first < end;) {
        Index last = first;
        while (last < std::min(end, first + run) && must_meet(tile, last)) ++last;
        if (last > first) meet(tile, first * kTileRows, (last - first) * kTileRows, totals.data());
        first = std::max(last, first + 1);
      }
    }
  };
  const double round_cycles =
      static_cast<double>(totals.size() * block * kTileRows) * pair_cycles / 2;
  for (Index round = 0; round < blocks; ++round) {
    runner.set_step(round, blocks);
    runner.run(blocks / 2 + 1, round_cycles, [&](Index task) {
      const Index step = blocks / 2 - task;  // the block that meets itself is the least work
      const Index one = (round + step) % blocks;
      const Index other = (round + blocks - step) % blocks;
      meet_blocks(std::max(one, other), std::min(one, other));
    });
  }
  for (Index place = 0; place < tiles.rows(); ++place) sums[sources_.rows()[place]] = totals[place];
}

}  // namespace oddpoint::parzen
