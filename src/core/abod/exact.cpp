#include "core/abod/abod.h"
#include "core/abod/gram.h"
#include "core/abod/moments.h"
#include "core/columns/kernels.h"
#include "core/neighbors/pairwise.h"

namespace oddpoint::abod {
namespace {

using simd::kGroup;

double gram_cycles_per_query(Index rows) {
  const auto n = static_cast<double>(rows);
  return n * (40 + n / 9);
}

Buffer exact_by_moments(const Problem& problem, Runner& runner) {
  const Tiles tiles(problem.rows);
  const Tiles new_tiles = problem.queries ? Tiles(*problem.queries) : Tiles();
  const Tiles& queries = problem.queries ? new_tiles : tiles;
  Buffer counts(tiles.padded_rows(), 0.0);
  std::fill_n(counts.begin(), tiles.rows(), 1.0);

  Buffer result(queries.rows(), kNaN);
  const double cycles = MomentScorer::cycles_per_query(tiles.rows(), tiles.cols());
  const Index batch = cycles > 1e8 ? 1 : kGroup;
  runner.run_share(ceil_div(queries.rows(), batch), cycles * static_cast<double>(batch),
                   [&](Index begin, Index end) {
                     MomentScorer scorer(problem.variant, tiles.cols());
                     std::array<LogAbof, kGroup> scores{};
                     for (Index first = begin * batch; first < end * batch; first += batch) {
                       const Index count = std::min(batch, queries.rows() - first);
                       scorer.score({tiles, counts, counts}, queries, first, count, scores.data());
                       for (Index q = 0; q < count; ++q) result[first + q] = scores[q].value;
                     }
                   });
  return result;
}

void map_to_features(Matrix& distances, const FeatureSpace& space, const ScaledView& rows,
                     const ScaledView& queries, Runner& runner) {
  if (space.is_linear()) return;
  const Buffer norms = squared_norms(rows, 0, rows.rows());
  const Buffer query_norms = squared_norms(queries, 0, queries.rows());
  runner.run_ranges(queries.rows(), 30.0 * static_cast<double>(rows.rows()),
                    [&](Index begin, Index end) {
                      for (Index q = begin; q < end; ++q) {
                        space.map(distances.column(q), rows.rows(), query_norms[q], norms.data());
                      }
                    });
}

Offsets offsets_from(const Problem& problem, const ScaledView& queries, Index query) {
  if (!problem.space.is_linear()) return {};
  const ScaledView& rows = problem.rows;
  return {rows.cols(), [&rows, &queries, query](Index col, double* out) {
            columns::kernels().rescale(rows.raw.column(col), rows.rows(), queries.raw(query, col),
                                       rows.factor[col], out);
          }};
}

void score_from_distances(const Problem& problem, const ScaledView& queries,
                          const Matrix& to_queries, const Matrix& between, double* result,
                          Runner& runner) {
  const Index rows = between.cols();
  const Buffer ones(rows, 1.0);
  runner.run_share(ceil_div(queries.rows(), kGroup), kGroup * gram_cycles_per_query(rows),
                   [&](Index begin, Index end) {
                     std::array<LogAbof, kGroup> scores{};
                     for (Index first = begin * kGroup; first < end * kGroup; first += kGroup) {
                       const MatrixView group{to_queries.column(first), to_queries.rows(),
                                              std::min(kGroup, queries.rows() - first)};
                       const std::uint32_t doubtful =
                           abof_by_lanes(problem.variant, group, between.view(), scores.data());
                       for (Index q = 0; q < group.cols; ++q) {
                         if ((doubtful >> q & 1U) != 0) {
                           scores[q] = abof_by_pairs(
                               Viewpoint(problem.variant, group.column(q), ones.data(), rows),
                               between.view(), offsets_from(problem, queries, first + q));
                         }
                         result[first + q] = scores[q].value;
                       }
                     }
                   });
}

Buffer exact_by_gram(const Problem& problem, Runner& runner) {
  const ScaledView& rows = problem.rows;
  Matrix between = pairwise_distances(rows, runner);
  map_to_features(between, problem.space, rows, rows, runner);
  Buffer result(problem.scored().rows(), kNaN);
  if (!problem.queries) {
    score_from_distances(problem, rows, between, between, result.data(), runner);
    return result;
  }

  // New rows go in batches, which bounds their table of distances.
  const ScaledView& queries = *problem.queries;
  const Index batch =
      round_up(1 + (Index{1} << 23U) / std::max(rows.rows(), rows.cols()), kTileRows);
  for (Index first = 0; first < queries.rows(); first += batch) {
    Matrix part(std::min(batch, queries.rows() - first), queries.cols());
    for (Index col = 0; col < part.cols(); ++col) {
      std::copy_n(queries.raw.column(col) + first, part.rows(), part.column(col));
    }
    const ScaledView scaled = queries.over(part);
    Matrix to_queries = cross_distances(rows, scaled, runner);
    map_to_features(to_queries, problem.space, rows, scaled, runner);
    runner.set_step(first / batch, ceil_div(queries.rows(), batch));
    score_from_distances(problem, scaled, to_queries, between, &result[first], runner);
  }
  return result;
}

}  // namespace

ExactPlan plan_exact(Index rows, Index cols, Index queries, bool linear) {
  const auto n = static_cast<double>(rows);
  const auto count = static_cast<double>(queries);
  const double gram = rows > kMaxGramRows ? kInfinity
                                          : n * n * (4 + static_cast<double>(cols) / 24) +
                                                count * gram_cycles_per_query(rows);
  const double moments = !linear || cols > kMaxMomentCols
                             ? kInfinity
                             : count * MomentScorer::cycles_per_query(rows, cols);
  // A large table has to earn its memory.
  const bool use_gram = gram * (rows > 4000 ? 1.5 : 1) < moments;
  return {use_gram, use_gram ? gram : moments};
}

Buffer exact(const Problem& problem, bool gram, Runner& runner) {
  return gram ? exact_by_gram(problem, runner) : exact_by_moments(problem, runner);
}

}  // namespace oddpoint::abod
