#include "core/parzen/bulk.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/parzen/direct.h"
#include "core/parzen/grid.h"

namespace oddpoint::parzen {
namespace {

constexpr Index kSmallRegion = 256;

// One coordinate of a point, in bandwidths.
class Axis {
 public:
  Axis(const ScaledView& points, Index axis, double width)
      : values_(points.raw.column(axis)),
        origin_(points.origin[axis]),
        factor_(points.factor[axis] / width) {}
  double operator()(Row row) const { return (values_[row] - origin_) * factor_; }

  // The least and greatest value among ascending rows.
  std::array<double, 2> range(const Rows& rows) const {
    std::array<double, 2> ends = {kInfinity, -kInfinity};
    if (rows.back() - rows.front() + 1 == rows.size()) {
      columns::kernels().find_range(values_ + rows.front(), rows.size(), ends.data());
    } else {
      for (const Row row : rows)
        ends = {std::min(ends[0], values_[row]), std::max(ends[1], values_[row])};
    }
    return {(ends[0] - origin_) * factor_, (ends[1] - origin_) * factor_};
  }

 private:
  const double* values_;
  double origin_;
  double factor_;
};

// Half of the tolerance goes to the grid's relative error. The rest has to cover the sources
// beyond `reach_`, which a region leaves out or undercounts.
class Regions {
 public:
  Regions(const Problem& problem, const Rows& sources, double* sums, Runner& runner)
      : problem_(problem),
        sums_(sums),
        runner_(runner),
        dim_(problem.rows.cols()),
        error_(problem.tolerance / 2),
        total_weight_(problem.total_weight()),
        widest_(problem.bumps.back().stretch),
        reach_(widest_ * std::sqrt(2 * std::log(4 * static_cast<double>(sources.size()) /
                                                problem.tolerance))) {}

  // `sources` holds at least those within reach of the queries.
  void solve(const Rows& sources, const Rows& queries) {
    runner_.poll();
    if (queries.size() < kSmallRegion) return defer(queries);
    const Box query_box = bounds(problem_.scored(), queries);
    if (&sources == &queries) return solve_box(sources, queries, query_box, query_box);

    Rows near = sources;
    for (Index axis = 0; axis < dim_; ++axis) {
      const Axis at(problem_.rows, axis, problem_.width);
      const double low = query_box.low[axis] - reach_;
      const double high = query_box.high[axis] + reach_;
      near = rows_where(near, [&](Row row) { return at(row) >= low && at(row) <= high; });
    }
    if (near.size() < kSmallRegion) return defer(queries);
    solve_box(near, queries, query_box, join(query_box, bounds(problem_.rows, near)));
  }

  // Takes a grid over `box`, leaves the queries to the tree, or halves them.
  void solve_box(const Rows& sources, const Rows& queries, const Box& query_box, const Box& box) {
    Index longest = 0;
    double near_share = 1;  // of the sources, if they were spread evenly
    double remoteness = 0;
    for (Index axis = 0; axis < dim_; ++axis) {
      if (query_box.side(axis) > query_box.side(longest)) longest = axis;
      near_share *= std::min(1.0, 2 * reach_ / box.side(axis));
      remoteness = std::max({remoteness, std::abs(box.low[axis]), std::abs(box.high[axis])});
    }

    // A small region is not split again, so it has to allow for all its rows being in one spot.
    const bool is_small = query_box.side(longest) < 4 * reach_;
    if (is_small) near_share = 1;
    const Index points = sources.size() + queries.size();
    const double tree_cycles = static_cast<double>(queries.size()) *
                               (1500 + near_share * static_cast<double>(sources.size()));
    // Far from the origin, rounding in the coordinates would outgrow the bound.
    const bool is_precise = 40 * kEpsilon * remoteness * reach_ < 0.05 * error_;
    const std::optional<GridPlan> plan =
        is_precise ? GridPlan::choose(dim_, box, points, reach_ / widest_, error_, problem_.bumps)
                   : std::nullopt;
    if (plan) {
      const double point_cycles = static_cast<double>(points) * plan->point_cycles();
      const bool is_dense = plan->node_cycles() < 2 * point_cycles;
      const bool is_cheaper = plan->node_cycles() + point_cycles < tree_cycles;
      if ((is_dense || is_small) && is_cheaper) return use_grid(*plan, sources, queries);
    }
    const double middle = query_box.low[longest] + query_box.side(longest) / 2;
    if (is_small || middle <= query_box.low[longest]) return defer(queries);

    const Axis query_at(problem_.scored(), longest, problem_.width);
    for (const bool upper : {false, true}) {
      solve(sources,
            rows_where(queries, [&](Row row) { return (query_at(row) >= middle) == upper; }));
    }
  }

  // Sums the deferred queries over a tree of the sources around them, which is quick to build
  // when they lie in the tail. The few that are too isolated for that meet all sources.
  void solve_deferred(const Rows& sources) {
    if (deferred_.empty()) return;
    std::sort(deferred_.begin(), deferred_.end());
    for (const double margin : {reach_ + 2.5 * widest_, 3 * reach_}) {
      if (deferred_.empty() || deferred_.size() >= sources.size() / 8) break;
      const Rows near = sources_near_deferred(sources, margin);
      if (2 * near.size() > sources.size()) break;
      sum_by_tree(near, error_);
      const double enough = left_out(margin) / error_;
      deferred_ = rows_where(deferred_, [&](Row query) { return sums_[query] < enough; });
    }
    if (!deferred_.empty()) sum_by_tree(sources, problem_.tolerance);
  }

 private:
  void sum_by_tree(const Rows& sources, double tolerance) {
    Buffer totals(deferred_.size(), 0.0);
    Problem part = problem_;
    part.tolerance = tolerance;
    for (const auto& [stretch, weight] : problem_.bumps) {
      if (sources.empty()) break;
      part.width = stretch * problem_.width;
      TreeSum(part, sources, deferred_, runner_).sum(sums_, false, runner_);
      for (Index i = 0; i < totals.size(); ++i) totals[i] += weight * sums_[deferred_[i]];
    }
    for (Index i = 0; i < totals.size(); ++i) sums_[deferred_[i]] = totals[i];
  }

  double left_out(double distance) const {
    return total_weight_ * std::exp(-std::pow(distance / widest_, 2) / 2);
  }

  void defer(const Rows& queries) {
    deferred_.insert(deferred_.end(), queries.begin(), queries.end());
  }

  Box bounds(const ScaledView& points, const Rows& rows) const {
    Box box;
    for (Index axis = 0; axis < dim_; ++axis) {
      const auto [low, high] = Axis(points, axis, problem_.width).range(rows);
      box.low[axis] = low;
      box.high[axis] = high;
    }
    return box;
  }

  static Box join(Box box, const Box& other) {
    for (Index axis = 0; axis < box.low.size(); ++axis) {
      box.low[axis] = std::min(box.low[axis], other.low[axis]);
      box.high[axis] = std::max(box.high[axis], other.high[axis]);
    }
    return box;
  }

  // A grid counts a row's own term, so the error bound must survive taking that out again.
  void use_grid(const GridPlan& plan, const Rows& sources, const Rows& queries) {
    plan.sum(problem_, sources, queries, sums_, runner_);
    const double missed = left_out(reach_);
    const double share = error_ / (1 - error_);
    for (const Row query : queries) {
      const double bound = share * (sums_[query] + missed) + missed;
      if (!problem_.queries) sums_[query] -= problem_.weight(query);
      const double whole = problem_.start(query) + sums_[query];
      if (bound > problem_.tolerance * (whole - bound)) deferred_.push_back(query);
    }
  }

  // Marks coarse cells around each query in a hash table. A collision only keeps an extra source.
  Rows sources_near_deferred(const Rows& sources, double margin) const {
    constexpr Row kSlots = 1U << 18U;
    constexpr std::array<Index, 3> kStrides = {1, 509, 26189};
    const Index around = dim_ == 3 ? 2 : 4;
    const double cell = margin / static_cast<double>(around);
    // Cells beyond these merge, which also only keeps extra sources.
    const Lattice lattice{dim_, {-1e6 * cell, -1e6 * cell, -1e6 * cell}, {2e6, 2e6, 2e6}, cell};

    std::vector<Index> offsets = {0};
    for (Index axis = 0; axis < dim_; ++axis) {
      for (const Index offset : std::exchange(offsets, {})) {
        for (Index step = 0; step <= 2 * around; ++step)
          offsets.push_back(offset + (step + kSlots - around) * kStrides[axis]);
      }
    }
    std::vector<char> marked(kSlots);
    lattice.for_each_node(problem_.scored(), problem_.width, deferred_, kStrides,
                          [&](Index /*i*/, Index slot) {
                            for (const Index offset : offsets) marked[(slot + offset) % kSlots] = 1;
                          });
    Rows near;
    lattice.for_each_node(problem_.rows, problem_.width, sources, kStrides,
                          [&](Index i, Index slot) {
                            if (marked[slot % kSlots] != 0) near.push_back(sources[i]);
                          });
    return near;
  }

  const Problem& problem_;
  double* sums_;
  Runner& runner_;
  Index dim_;
  double error_;
  double total_weight_;
  double widest_;  // of the bumps
  double reach_;
  Rows deferred_;
};

}  // namespace

bool suits_grid(const Problem& problem) {
  const Index dim = problem.rows.cols();
  return problem.profile == Profile::kGaussian && (problem.metric.power == 2 || dim == 1) &&
         dim <= 3 && problem.mirrors.empty() && problem.tolerance >= 1e-10 &&
         std::min(problem.rows.rows(), problem.scored().rows()) >= kSmallRegion &&
         problem.rows.rows() + problem.scored().rows() >= 3000 * dim;
}

void sum_bulk_and_tail(const Problem& problem, const Rows& sources, double* sums, Runner& runner) {
  Regions regions(problem, sources, sums, runner);
  if (sources.size() == problem.rows.rows() && !problem.queries) {
    regions.solve(sources, sources);
  } else {
    regions.solve(sources, first_rows(problem.scored().rows()));
  }
  regions.solve_deferred(sources);
}

}  // namespace oddpoint::parzen
