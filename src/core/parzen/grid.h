// Gaussian sums through a regular grid, with a bound on each term's relative error.
//
// A Gaussian is a narrow Gaussian, convolved with a wide one, convolved with the narrow one again.
// Replacing the two integrals by sums over a grid gives three cheap steps: spread each row onto
// the nodes near it, blur the grid one axis at a time, and read the nodes near each query. All
// terms are positive, and by Poisson summation the grid's error is the same small share of every
// term. Interpolating binned counts, by contrast, has an error that grows into the tail.
// Gaussians of several widths share the first and the last step.
#pragma once

#include "core/parzen/parzen.h"

namespace oddpoint::parzen {

// Lengths here are in bandwidths.
struct Box {
  std::array<double, 3> low{};
  std::array<double, 3> high{};

  double side(Index axis) const { return high[axis] - low[axis]; }
};

// Turns points into positions on a regular grid, in steps from its low corner.
struct Lattice {
  Index dim;
  std::array<double, 3> low;
  std::array<double, 3> last;  // positions are kept between 0 and this
  double step;

  // Fills a tile from up to 32 rows.
  void locate(const ScaledView& points, double width, const Row* rows, Index count,
              double* tile) const;

  // Calls use(i, node) with the node at the whole part of each row's position.
  template <class Use>
  void for_each_node(const ScaledView& points, double width, const Rows& rows,
                     const std::array<Index, 3>& strides, const Use& use) const {
    std::array<double, 3 * kTileRows> tile{};
    std::array<Index, kTileRows> nodes{};
    for (Index first = 0; first < rows.size(); first += kTileRows) {
      const Index count = std::min(kTileRows, rows.size() - first);
      locate(points, width, &rows[first], count, tile.data());
      kernels().grid_corners(dim, strides.data(), tile.data(), nodes.data());
      for (Index i = 0; i < count; ++i) use(first + i, nodes[i]);
    }
  }
};

// A grid on which every pair within `reach` widths of a bump on all axes has at most the given
// relative error. A pair farther apart may be undercounted, by no more than its own value.
class GridPlan {
 public:
  // The cheapest plan for `points` spread or read in this box, or none if the grid is too large.
  static std::optional<GridPlan> choose(Index dim, const Box& box, Index points, double reach,
                                        double error, const std::vector<Bump>& bumps);

  double node_cycles() const;
  double point_cycles() const;

  // Writes sums[query], counting every source, the query's own row included.
  void sum(const Problem& problem, const Rows& sources, const Rows& queries, double* sums,
           Runner& runner) const;

 private:
  GridPlan(Index dim, const Box& box, Index width, double narrow, double step, double reach,
           double error, std::vector<Bump> bumps);

  Index nodes() const { return size_[0] * size_[1] * size_[2]; }
  Rows by_block(const ScaledView& points, double width, const Rows& rows) const;
  void gather(const Problem& problem, const Rows& queries, const Buffer& grid, double* sums,
              Runner& runner) const;
  Buffer spread(const Problem& problem, const Rows& sources, Runner& runner) const;
  Index tap_radius(const Bump& bump) const;
  void blur(Buffer& grid, const Bump& bump, Runner& runner) const;
  void blur_by_all(Buffer& grid, Runner& runner) const;

  GridWindow window_{};
  Lattice lattice_;
  double narrow_;  // standard deviation of the narrow Gaussian
  double step_;
  double reach_;
  std::vector<Bump> bumps_;
  std::array<Index, 3> size_ = {1, 1, 1};
};

}  // namespace oddpoint::parzen
