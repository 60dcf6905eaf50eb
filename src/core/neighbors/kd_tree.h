// A kd-tree whose leaves are whole tiles, searched for a tile of queries at a time.
#pragma once

#include "core/neighbors/kernels.h"
#include "core/parallel.h"

namespace oddpoint {

class KdTree {
 public:
  // Holds these rows of `points`. Sorting them into leaves pays off only for enough `queries`;
  // otherwise the tree is a single leaf, and a search is a plain scan.
  KdTree(const ScaledView& points, Rows rows, Index queries, Runner& runner);

  const Tiles& tiles() const { return tiles_; }
  Index size() const { return rows_.size(); }
  // The row of `points` at each place in the tree's order.
  const Rows& rows() const { return rows_; }

  struct Node {
    Index begin = 0;
    Index end = 0;  // a multiple of kTileRows, so the last leaf includes the padding
  };
  // Node i has children 2 i + 1 and 2 i + 2.
  const Node& node(Index id) const { return nodes_[id]; }
  bool is_leaf(Index id) const { return 2 * id + 1 >= nodes_.size(); }
  const double* box(Index id) const { return &boxes_[id * 2 * tiles_.cols()]; }

 private:
  void split(Index id, Matrix& coordinates);

  Rows rows_;
  std::vector<Node> nodes_;
  Buffer boxes_;
  Tiles tiles_;
};

// One pass over the tree for up to 32 queries. Each query has a squared reach, which the caller
// may shrink on the way, and skips the nodes beyond it. Where nothing can be skipped, as in many
// dimensions, this is a blocked brute-force scan with little overhead.
class Sweep {
 public:
  static constexpr Index kMaxRun = 256;

  Sweep(const KdTree& tree, Metric metric, const Tiles& queries, Index tile)
      : tree_(tree),
        metric_(metric),
        queries_(queries.point(tile * kTileRows)),
        count_(std::min(kTileRows, queries.rows() - tile * kTileRows)) {
    reach.fill(kInfinity);
  }

  Index count() const { return count_; }

  // Calls visit(query, squared distances, first place, places) for runs of the tree's rows,
  // nearer nodes first. Runs include the padding after the tree's last row.
  template <class Visit>
  void run(const Visit& visit) {
    descend(0, static_cast<std::uint32_t>((std::uint64_t{1} << count_) - 1), visit);
  }

  std::array<double, kTileRows> reach{};

 private:
  using Gaps = std::array<double, kTileRows>;

  std::uint32_t within_reach(Index id, Gaps& gaps) const {
    return kernels_.box_gaps(metric_, tree_.tiles().cols(), queries_, tree_.box(id), reach.data(),
                             gaps.data());
  }

  template <class Visit>
  void descend(Index id, std::uint32_t active, const Visit& visit) {
    if (active == 0) return;
    if (tree_.is_leaf(id)) return scan(tree_.node(id), active, visit);

    std::array<Gaps, 2> gaps;  // NOLINT(*-member-init): within_reach() fills them
    const std::array<std::uint32_t, 2> near = {active & within_reach(2 * id + 1, gaps[0]),
                                               active & within_reach(2 * id + 2, gaps[1])};
    Index first = near[0] == 0 ? 1 : 0;
    if (near[0] != 0 && near[1] != 0) {
      int lead = 0;
      for (Index q = 0; q < kTileRows; ++q) {
        lead +=
            static_cast<int>(gaps[0][q] < gaps[1][q]) - static_cast<int>(gaps[1][q] < gaps[0][q]);
      }
      first = lead >= 0 ? 0 : 1;
    }
    descend(2 * id + 1 + first, near[first], visit);

    // The first child may have shrunk the reach.
    const Index second = 1 - first;
    if (near[second] == 0) return;
    std::uint32_t still = 0;
    for (Index q = 0; q < kTileRows; ++q) still |= (gaps[second][q] <= reach[q] ? 1U : 0U) << q;
    descend(2 * id + 1 + second, near[second] & still, visit);
  }

  template <class Visit>
  void scan(const KdTree::Node& leaf, std::uint32_t active, const Visit& visit) {
    std::array<const double*, kTileRows> points;  // NOLINT(*-member-init): filled up to `count`
    Index count = 0;
    for (; active != 0; active &= active - 1) points[count++] = queries_ + __builtin_ctz(active);

    const Tiles& tiles = tree_.tiles();
    for (Index first = leaf.begin; first < leaf.end; first += kMaxRun) {
      const Index places = std::min(kMaxRun, leaf.end - first);
      for (Index done = 0; done < count; done += kBatch) {
        const Index batch = std::min(kBatch, count - done);
        kernels_.distances({metric_, tiles.cols(), &points[done], batch, tiles.point(first), places,
                            distances_.data(), places});
        for (Index i = 0; i < batch; ++i) {
          visit(static_cast<Index>(points[done + i] - queries_), &distances_[i * places], first,
                places);
        }
      }
    }
  }

  static constexpr Index kBatch = 8;

  const neighbors::Kernels& kernels_ = neighbors::kernels();
  const KdTree& tree_;
  Metric metric_;
  const double* queries_;
  Index count_;
  Buffer distances_ = Buffer(kBatch * kMaxRun);
};

}  // namespace oddpoint
