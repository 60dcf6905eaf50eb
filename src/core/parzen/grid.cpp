#include "core/parzen/grid.h"
#include "core/columns/kernels.h"

#include <cmath>

namespace oddpoint::parzen {
namespace {

using simd::kGroup;

constexpr double kMaxNodes = 1 << 23;

// For a pair t apart, the terms of a grid sum follow a normal curve of this deviation, centred
// narrow^2 * t from the point.
double term_deviation(double narrow) { return narrow * std::sqrt(1 - narrow * narrow); }

// The widest step whose aliasing, at most 5 exp(-2 pi^2 (deviation / step)^2), is within `error`.
double widest_step(double narrow, double error) {
  return term_deviation(narrow) * kPi * std::sqrt(2 / std::log(5 / error));
}

// The share of a pair's terms that falls outside one window, at worst.
double window_loss(Index width, double narrow, double step, double reach) {
  const double spacing = step / term_deviation(narrow);
  const double half = 0.5 * static_cast<double>(width) * spacing;
  const double shift = narrow * narrow * reach / term_deviation(narrow);
  if (shift >= half) return 1;
  double loss = 0;
  for (const double edge : {half - shift, half}) {
    // The terms beyond an edge fall faster than a geometric series.
    loss += std::exp(-edge * edge / 2) / -std::expm1(-edge * spacing);
  }
  return loss * spacing / std::sqrt(2 * kPi);
}

}  // namespace

std::optional<GridPlan> GridPlan::choose(Index dim, const Box& box, Index points, double reach,
                                         double error, const std::vector<Bump>& bumps) {
  // Each axis has its aliasing and two windows; the rest covers their products and exp2().
  const double axis_error = 0.9 * error / static_cast<double>(dim);
  std::optional<GridPlan> best;
  double best_cycles = kInfinity;
  for (Index width = 6; width <= kMaxWindow; width += 2) {
    for (int hundredths = 50; hundredths >= 5; --hundredths) {
      const double narrow = hundredths / 100.0;
      const double step = widest_step(narrow, axis_error / 2);
      const auto spills = [&](const Bump& bump) {
        return window_loss(width, narrow / bump.stretch, step / bump.stretch, reach) >
               axis_error / 4;
      };
      if (std::any_of(bumps.begin(), bumps.end(), spills)) continue;
      double nodes = 1;
      for (Index axis = 0; axis < dim; ++axis)
        nodes *= box.side(axis) / step + static_cast<double>(width + kGroup);
      if (nodes > kMaxNodes) break;
      const GridPlan plan(dim, box, width, narrow, step, reach, error, bumps);
      const double cycles = plan.node_cycles() + static_cast<double>(points) * plan.point_cycles();
      if (cycles < best_cycles) {
        best_cycles = cycles;
        best = plan;
      }
      break;
    }
  }
  return best;
}

GridPlan::GridPlan(Index dim, const Box& box, Index width, double narrow, double step, double reach,
                   double error, std::vector<Bump> bumps)
    : lattice_{dim, box.low, {box.side(0) / step, box.side(1) / step, box.side(2) / step}, step},
      narrow_(narrow),
      step_(step),
      reach_(reach),
      bumps_(std::move(bumps)) {
  for (Index axis = 0; axis < dim; ++axis) {
    const Index inner = static_cast<Index>(box.side(axis) / step) + 1;
    size_[axis] = axis == 0 ? round_up(inner, kGroup) + round_up(width, kGroup) : inner + width;
  }
  window_ = {dim,
             width,
             {1, size_[0], size_[0] * size_[1]},
             step * step / (2 * narrow * narrow * std::log(2.0)),
             error > 150 * kCoarseError};
}

// It spans the windows of any pair within reach.
Index GridPlan::tap_radius(const Bump& bump) const {
  return static_cast<Index>(reach_ * bump.stretch / step_) + window_.width + 1;
}

double GridPlan::node_cycles() const {
  double each = 0;
  for (const Bump& bump : bumps_)
    each += 20 + static_cast<double>(window_.dim * tap_radius(bump)) / 3;
  return static_cast<double>(nodes()) * each;
}

double GridPlan::point_cycles() const {
  const auto dim = static_cast<double>(window_.dim);
  const auto vectors = static_cast<double>(ceil_div(window_.width, kGroup));
  return 10 + vectors * (8 * dim + 2 * std::pow(static_cast<double>(window_.width), dim - 1));
}

void Lattice::locate(const ScaledView& points, double width, const Row* rows, Index count,
                     double* tile) const {
  Row breaks = count == kTileRows ? 0 : 1;
  if (breaks == 0) {
    for (Row i = 0; i < kTileRows; ++i) breaks |= rows[i] - rows[0] - i;
  }
  const bool is_run = breaks == 0;
  for (Index axis = 0; axis < dim; ++axis, tile += kTileRows) {
    const double* values = points.raw.column(axis);
    for (Index i = 0; i < kTileRows && !is_run; ++i) tile[i] = values[rows[std::min(i, count - 1)]];
    kernels().grid_positions(is_run ? values + rows[0] : tile, points.origin[axis],
                             points.factor[axis] / (width * step), low[axis] / step, last[axis],
                             tile);
  }
}

// Threads fill separate grids, whose number depends on the job alone.
Buffer GridPlan::spread(const Problem& problem, const Rows& sources, Runner& runner) const {
  const double cycles = static_cast<double>(sources.size()) * point_cycles();
  const auto size = static_cast<double>(nodes());
  const auto affordable = static_cast<Index>(std::min(cycles / (40 * size), 2 * kMaxNodes / size));
  const Index copies = affordable >= 8 ? 8 : affordable >= 4 ? 4 : affordable >= 2 ? 2 : 1;
  const Index waves = 1 + static_cast<Index>(cycles / (2e8 * static_cast<double>(copies)));
  const Index piece = round_up(ceil_div(sources.size(), copies * waves), kTileRows);
  std::vector<Buffer> grids(copies);

  for (Index wave = 0; wave < waves; ++wave) {
    runner.run(copies, cycles / static_cast<double>(waves), [&](Index copy) {
      grids[copy].resize(nodes());
      if (wave == 0) std::fill(grids[copy].begin(), grids[copy].end(), 0.0);
      std::array<double, 3 * kTileRows> tile{};
      std::array<double, kTileRows> weights{};
      const Index begin = (wave * copies + copy) * piece;
      for (Index first = begin; first < std::min(begin + piece, sources.size());
           first += kTileRows) {
        const Index count = std::min(kTileRows, sources.size() - first);
        lattice_.locate(problem.rows, problem.width, &sources[first], count, tile.data());
        for (Index i = 0; i < count; ++i) weights[i] = problem.weight(sources[first + i]);
        kernels().grid_spread(window_, tile.data(), weights.data(), count, grids[copy].data());
      }
    });
  }
  for (Index copy = 1; copy < copies; ++copy) {
    columns::kernels().subtract_column(grids[copy].data(), nodes(), 0, -1, grids[0].data());
  }
  return std::move(grids[0]);
}

void GridPlan::blur(Buffer& grid, const Bump& bump, Runner& runner) const {
  const double narrow = narrow_ / bump.stretch;
  const double step = step_ / bump.stretch;
  const Index radius = tap_radius(bump);
  const double variance = 1 - 2 * narrow * narrow;
  // The three Gaussians' constants, so that a row's own term comes out as 1.
  const double height = step * step / (2 * kPi * narrow * narrow * std::sqrt(variance));
  Buffer taps(2 * radius + 1);
  for (Index tap = 0; tap < taps.size(); ++tap) {
    const double offset = (static_cast<double>(tap) - static_cast<double>(radius)) * step;
    taps[tap] = height * std::exp(-offset * offset / (2 * variance));
  }

  const auto combine = columns::kernels().combine_lines;
  const Index length = size_[0];
  const double line_cycles = static_cast<double>(length * taps.size()) / 6;
  runner.run_ranges(nodes() / length, line_cycles, [&](Index begin, Index end) {
    Buffer padded(length + 2 * radius, 0.0);
    for (Index line = begin; line < end; ++line) {
      std::copy_n(&grid[line * length], length, &padded[radius]);
      combine(padded.data(), 1, taps.data(), taps.size(), length, &grid[line * length]);
    }
  });

  // Along the other axes, narrow strips are copied out, so that their taps stay in the cache.
  for (Index axis = 1; axis < window_.dim; ++axis) {
    const Index stride = window_.stride[axis];
    const Index count = size_[axis];
    const Index strips = ceil_div(stride, kTileRows);
    const double strip_cycles = static_cast<double>(count * kTileRows * taps.size()) / 8;
    runner.run_ranges(strips * (nodes() / (stride * count)), strip_cycles,
                      [&](Index begin, Index end) {
                        Buffer strip(count * kTileRows);
                        for (Index task = begin; task < end; ++task) {
                          const Index offset = task % strips * kTileRows;
                          const Index width = std::min(kTileRows, stride - offset);
                          double* first = &grid[task / strips * stride * count + offset];
                          for (Index i = 0; i < count; ++i)
                            std::copy_n(first + i * stride, width, &strip[i * kTileRows]);
                          for (Index i = 0; i < count; ++i) {
                            const Index low = i - std::min(i, radius);
                            const Index high = std::min(count, i + radius + 1);
                            combine(&strip[low * kTileRows], kTileRows, &taps[radius + low - i],
                                    high - low, width, first + i * stride);
                          }
                        }
                      });
  }
}

void GridPlan::blur_by_all(Buffer& grid, Runner& runner) const {
  if (bumps_.size() == 1) return blur(grid, bumps_[0], runner);
  Buffer total(nodes(), 0.0);
  Buffer part(nodes());
  for (const Bump& bump : bumps_) {
    std::copy(grid.begin(), grid.end(), part.begin());
    blur(part, bump, runner);
    columns::kernels().subtract_column(part.data(), nodes(), 0, -bump.weight, total.data());
  }
  grid.swap(total);
}

// A counting sort by blocks of nodes, so that successive windows overlap in the cache.
Rows GridPlan::by_block(const ScaledView& points, double width, const Rows& rows) const {
  const double block = window_.dim == 3 ? 8 : 64;
  Lattice coarse = lattice_;
  coarse.step *= block;
  std::array<Index, 3> strides{};
  Index blocks = 1;
  for (Index axis = 0; axis < window_.dim; ++axis) {
    coarse.last[axis] /= block;
    strides[axis] = std::exchange(blocks, blocks * (static_cast<Index>(coarse.last[axis]) + 1));
  }
  Rows block_of(rows.size());
  Rows next(blocks + 1, 0);
  coarse.for_each_node(points, width, rows, strides, [&](Index i, Index node) {
    block_of[i] = static_cast<Row>(node);
    ++next[node + 1];
  });
  std::partial_sum(next.begin(), next.end(), next.begin());
  Rows sorted(rows.size());
  for (Index i = 0; i < rows.size(); ++i) sorted[next[block_of[i]]++] = rows[i];
  return sorted;
}

void GridPlan::sum(const Problem& problem, const Rows& sources, const Rows& queries, double* sums,
                   Runner& runner) const {
  const bool outgrows_cache = nodes() > (window_.dim == 3 ? 100000 : 1000000);
  Buffer grid = outgrows_cache
                    ? spread(problem, by_block(problem.rows, problem.width, sources), runner)
                    : spread(problem, sources, runner);
  blur_by_all(grid, runner);
  if (!outgrows_cache) return gather(problem, queries, grid, sums, runner);
  gather(problem, by_block(problem.scored(), problem.width, queries), grid, sums, runner);
}

void GridPlan::gather(const Problem& problem, const Rows& queries, const Buffer& grid, double* sums,
                      Runner& runner) const {
  runner.run_ranges(
      ceil_div(queries.size(), kTileRows), kTileRows * point_cycles(), [&](Index begin, Index end) {
        std::array<double, 3 * kTileRows> tile{};
        std::array<double, kTileRows> values{};
        for (Index first = begin * kTileRows; first < end * kTileRows; first += kTileRows) {
          const Index count = std::min(kTileRows, queries.size() - first);
          lattice_.locate(problem.scored(), problem.width, &queries[first], count, tile.data());
          kernels().grid_gather(window_, tile.data(), count, grid.data(), values.data());
          for (Index i = 0; i < count; ++i) sums[queries[first + i]] = values[i];
        }
      });
}

}  // namespace oddpoint::parzen
