// The k nearest rows at a non-zero distance.
#pragma once

#include "core/neighbors/distinct.h"
#include "core/neighbors/kd_tree.h"

namespace oddpoint {

struct Neighbor {
  double distance;  // squared
  Row group;        // in DistinctRows
  Row place;        // in the tree's order

  bool operator<(const Neighbor& other) const {
    return distance < other.distance || (distance == other.distance && group < other.group);
  }
};

using Neighbors = std::vector<Neighbor>;

// Rows among which each query's k nearest distinct rows are sure to be. For a few queries, a scan
// rules out nearly all others in less time than it takes to sort them. Otherwise it is all rows.
Rows candidate_rows(const ScaledView& points, const ScaledView& queries, Metric metric, Index k);

// Searches among distinct rows, so that copies cost nothing.
class NeighborSearch {
 public:
  NeighborSearch(const ScaledView& points, const Rows& rows, Metric metric, Index queries,
                 Runner& runner);

  const DistinctRows& distinct() const { return distinct_; }
  const KdTree& tree() const { return tree_; }
  Row group_at(Index place) const { return distinct_.group[tree_.rows()[place]]; }

  // Rewrites a query's squared distances to `count` rows from `place` on.
  using Remap = std::function<void(Index query, double* distances, Index place, Index count)>;

  // Up to k distinct neighbours, nearest first, for each point in one tile of `queries`. A `remap`
  // needs a tree of one leaf, since boxes bound only the metric's own distances.
  std::vector<Neighbors> nearest(const Tiles& queries, Index tile, Index k,
                                 const Remap& remap = {}) const;

  // A rough cost of nearest().
  double cycles_per_tile() const;

 private:
  Metric metric_;
  DistinctRows distinct_;
  KdTree tree_;
};

// For each query (a row of the result), a row number of each of its k nearest distinct rows, or
// NaN where there are fewer.
Matrix nearest_rows(const ScaledView& points, const ScaledView& queries, Metric metric, Index k,
                    Runner& runner);

}  // namespace oddpoint
