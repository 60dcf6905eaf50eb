#include "core/neighbors/pairwise.h"

#include "core/columns/kernels.h"
#include "core/neighbors/kernels.h"

namespace oddpoint {
namespace {

// One tile of this many columns stays in the first-level cache.
constexpr Index kChunkCols = 96;

ScaledView column_chunk(const ScaledView& view, Index chunk) {
  const Index first = chunk * kChunkCols;
  return {{view.raw.column(first), view.rows(), std::min(kChunkCols, view.cols() - first)},
          view.origin + first,
          view.factor + first};
}

// Adds one chunk of columns for one tile of queries.
template <class Between>
void add_tile(const Tiles& points, const Tiles& queries, Index tile, bool symmetric, Matrix& total,
              const Between& between_blocks) {
  const Index first = tile * kTileRows;
  const Index count = std::min(kTileRows, queries.rows() - first);
  const Index rows = symmetric ? first + kTileRows : points.padded_rows();
  const auto measure = neighbors::kernels().distances;
  const auto subtract_column = columns::kernels().subtract_column;
  std::array<const double*, kTileRows> starts{};
  for (Index q = 0; q < count; ++q) starts[q] = queries.point(first + q);
  alignas(64) std::array<double, kTileRows * kTileRows> part;  // NOLINT(*-member-init): an output
  for (Index row = 0; row < rows; row += kTileRows) {
    between_blocks();
    measure({Metric{}, points.cols(), starts.data(), count, points.point(row), kTileRows,
             part.data(), kTileRows});
    for (Index q = 0; q < count; ++q) {
      subtract_column(&part[q * kTileRows], kTileRows, 0, -1, &total(row, first + q));
    }
  }
}

Matrix all_distances(const ScaledView& points, const ScaledView& queries, bool symmetric,
                     Runner& runner) {
  const Index padded = round_up(points.rows(), kTileRows);
  const Index chunks = ceil_div(points.cols(), kChunkCols);
  const Index tiles = ceil_div(queries.rows(), kTileRows);
  const double chunk_cycles = static_cast<double>(padded * queries.rows()) * kChunkCols / 16;
  using Packed = std::array<Tiles, 2>;
  const auto pack = [&](Index chunk, Packed& packed) -> const Tiles& {
    packed[0].assign(column_chunk(points, chunk));
    if (!symmetric) packed[1].assign(column_chunk(queries, chunk));
    return packed[symmetric ? 0 : 1];
  };
  Matrix total(padded, queries.rows(), 0.0);

  if (tiles > chunks || chunk_cycles > 1e7) {
    Packed packed;
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      const Tiles& to = pack(chunk, packed);
      runner.set_step(chunk, chunks);
      runner.run(tiles, chunk_cycles, [&](Index tile) {
        add_tile(packed[0], to, tiles - 1 - tile, symmetric, total, [] {});
      });
    }
    return total;
  }

  // With few rows, the threads share out the columns instead, into a fixed number of sums.
  constexpr Index kParts = 16;
  const auto span = std::min(ceil_div(chunks, kParts), static_cast<Index>(1 + 1e8 / chunk_cycles));
  const Index parts = std::min(kParts, ceil_div(chunks, span));
  const Index waves = ceil_div(chunks, span * parts);
  std::vector<Matrix> sums(parts, total);
  for (Index wave = 0; wave < waves; ++wave) {
    runner.set_step(wave, waves);
    runner.run(parts, chunk_cycles * static_cast<double>(span * parts), [&](Index part) {
      const Index first = (wave * parts + part) * span;
      Packed packed;
      for (Index chunk = first; chunk < std::min(chunks, first + span); ++chunk) {
        const Tiles& to = pack(chunk, packed);
        // The next chunk is fetched from memory a few columns per block of sums.
        Index ahead = (chunk + 1) * kChunkCols;
        const Index each = 1 + 2 * kChunkCols / (tiles * (tiles + 1));
        for (Index tile = 0; tile < tiles; ++tile) {
          add_tile(packed[0], to, tile, symmetric, sums[part],
                   [&] { prefetch(points.raw, std::exchange(ahead, ahead + each), each); });
        }
      }
    });
  }
  for (const Matrix& sum : sums) {
    columns::kernels().subtract_column(sum.column(0), padded * sum.cols(), 0, -1, total.column(0));
  }
  return total;
}

}  // namespace

Matrix cross_distances(const ScaledView& points, const ScaledView& queries, Runner& runner) {
  return all_distances(points, queries, false, runner);
}

Matrix pairwise_distances(const ScaledView& points, Runner& runner) {
  Matrix distances = all_distances(points, points, true, runner);
  const Index rows = points.rows();
  runner.run_ranges(
      ceil_div(rows, kTileRows), 100.0 * static_cast<double>(rows), [&](Index begin, Index end) {
        for (Index first = begin * kTileRows; first < end * kTileRows; first += kTileRows) {
          for (Index row = first + kTileRows; row < rows; ++row) {
            for (Index col = first; col < first + kTileRows; ++col)
              distances(row, col) = distances(col, row);
          }
        }
      });
  return distances;
}

void tile_distances(const Tiles& points, Index rows, const Tiles& queries, Index first, Index count,
                    double* out, Index stride) {
  std::vector<const double*> starts(count);
  for (Index q = 0; q < count; ++q) starts[q] = queries.point(first + q);
  neighbors::kernels().distances(
      {Metric{}, points.cols(), starts.data(), count, points.point(0), rows, out, stride});
}

}  // namespace oddpoint
