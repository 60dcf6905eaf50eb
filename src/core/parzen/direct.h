// Kernel sums term by term: over all pairs, or over the rows that a tree cannot rule out.
#pragma once

#include "core/neighbors/kd_tree.h"
#include "core/parzen/parzen.h"

namespace oddpoint::parzen {

// Below this a sum may have lost terms to underflow.
constexpr double kSmallestSum = 1e-200;

// Fills `sums` for every query in the runner's share, by whichever way is cheaper.
void sum_directly(const Problem& problem, const Rows& sources, double* sums, Runner& runner);

// A query skips the nodes so far away that all the weight there is, placed at that distance, would
// stay within the tolerance of its sum so far. The bound is relative, so it holds in the tail too.
class TreeSum {
 public:
  TreeSum(const Problem& problem, const Rows& sources, const Rows& queries, Runner& runner);

  // Writes sums[query] for each query, or for the runner's share of them.
  void sum(double* sums, bool shared, Runner& runner) const;

  struct Far {
    Row query;
    double gap;  // widths to the nearest row
    double log_sum;
  };
  // For queries whose plain sum underflows: sums relative to the nearest row's term.
  std::vector<Far> from_nearest(Runner& runner) const;

 private:
  friend void sum_directly(const Problem&, const Rows&, double*, Runner&);
  using Lanes = std::array<double, kTileRows>;

  const KdTree& queries() const { return own_queries_ ? *own_queries_ : sources_; }
  Index query_tiles() const { return ceil_div(queries().size(), kTileRows); }
  ProfileJob job(const double* distances, Index first, Index places) const;
  void hide_self(Index query, double* distances, Index first, Index places) const;
  double reach(double sum, double base, double tolerance) const;
  // Returns how many pairs it visited.
  Index sum_tile(Index tile, const Lanes& base, double tolerance, Lanes& sums) const;
  double pairs_per_tile() const;
  // all_pairs.cpp
  void meet(Index tile, Index first, Index places, double* totals) const;
  void sum_all_pairs(double pair_cycles, double* sums, Runner& runner) const;

  const Problem& problem_;
  KdTree sources_;
  std::optional<KdTree> own_queries_;  // none if the queries are the sources
  Buffer weights_;                     // in the tree's order; 0 for the padding
  Rows self_;                          // each query's own place among the sources, if any
  double total_weight_ = 0;
  double least_image_ = 0;
};

}  // namespace oddpoint::parzen
