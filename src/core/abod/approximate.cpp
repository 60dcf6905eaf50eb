#include "core/abod/abod.h"
#include "core/abod/gram.h"
#include "core/abod/moments.h"
#include "core/neighbors/nearest.h"
#include "core/neighbors/pairwise.h"

namespace oddpoint::abod {
namespace {

// A neighbourhood whose pairs all agree is doubled at most up to this size.
constexpr Index kMaxWidened = 512;

Rows rows_to_search(const Problem& problem, Index k, const Rows& sample) {
  if (!problem.queries || problem.space.is_polynomial()) return first_rows(problem.rows.rows());
  Rows rows = candidate_rows(problem.rows, *problem.queries, Metric{},
                             sample.empty() ? std::max(k, 2 * kMaxWidened) : k);
  if (rows.size() == problem.rows.rows()) return rows;
  rows.insert(rows.end(), sample.begin(), sample.end());
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

// What all queries share.
class Neighborhoods {
 public:
  Neighborhoods(const Problem& whole, Index k, const Rows& sample, Runner& runner)
      : problem(whole),
        search(problem.rows, rows_to_search(problem, k, sample), Metric{},
               problem.space.is_polynomial() ? 0 : problem.scored().rows(), runner),
        sample_tiles(problem.rows, sample) {
    for (const Row row : sample) sample_groups.push_back(search.distinct().group[row]);
    if (problem.space.is_polynomial()) norms_ = squared_norms(tiles(), 0, tiles().rows());
  }

  const Tiles& tiles() const { return search.tree().tiles(); }

  std::vector<Neighbors> nearest(const Tiles& queries, Index tile, Index k) const {
    if (!problem.space.is_polynomial()) return search.nearest(queries, tile, k);
    // This kernel reorders distances, so no box can rule a row out.
    const Index first = tile * kTileRows;
    const Buffer query_norms =
        squared_norms(queries, first, std::min(kTileRows, queries.rows() - first));
    return search.nearest(queries, tile, k,
                          [&](Index query, double* distances, Index place, Index count) {
                            problem.space.map(distances, count, query_norms[query], &norms_[place]);
                          });
  }

  const Problem& problem;
  NeighborSearch search;
  Tiles sample_tiles;
  Rows sample_groups;

 private:
  Buffer norms_;
};

// Scores one query after another against the sample, if any, followed by its own neighbours.
class SubsetScorer {
 public:
  explicit SubsetScorer(const Neighborhoods& shared)
      : shared_(shared),
        problem_(shared.problem),
        sampled_(shared.sample_groups.size()),
        subset_(shared.sample_tiles) {}

  LogAbof score(const Tiles& queries, Index query, const Neighbors& nearest, Index k) {
    const Index taken = gather(nearest, k);
    if (sampled_ > 0) weigh_sample(queries, query, taken > 0 ? &nearest[taken - 1] : nullptr);

    const auto rows = static_cast<double>(subset_.rows());
    const auto dim = static_cast<double>(subset_.cols());
    const double pair_cycles =
        rows * (3 * rows + (rows - static_cast<double>(sampled_)) * dim / 12);
    if (!problem_.space.is_linear() || subset_.cols() > kMaxMomentCols ||
        pair_cycles < MomentScorer::cycles_per_query(subset_.padded_rows(), subset_.cols())) {
      return score_by_pairs(queries, query);
    }
    if (!moments_) moments_.emplace(problem_.variant, subset_.cols());
    LogAbof result{};
    moments_->score({subset_, counts_, root_counts_}, queries, query, 1, &result);
    return result;
  }

 private:
  // Appends up to k rows, copies included, and returns how many distinct ones that took. Next to
  // a sample, a row comes with all its copies or is left to the sample.
  Index gather(const Neighbors& nearest, Index k) {
    const Rows& copies = shared_.search.distinct().copies;
    subset_.resize(sampled_ + k);
    Index size = 0;
    Index taken = 0;
    for (; taken < nearest.size() && size < k; ++taken) {
      const Index available = copies[nearest[taken].group];
      if (sampled_ > 0 && size + available > k) break;
      // Copies of a single row make no angle, so one place is kept for the next row.
      const Index room = sampled_ == 0 && taken == 0 && nearest.size() > 1 ? k - 1 : k - size;
      for (Index copy = 0; copy < std::min(available, room); ++copy) {
        subset_.set_point(sampled_ + size++, shared_.tiles().point(nearest[taken].place));
      }
    }
    subset_.resize(sampled_ + size);
    subset_.pad();
    counts_.assign(subset_.padded_rows(), 0.0);
    std::fill_n(counts_.data() + sampled_, size, 1.0);
    root_counts_ = counts_;
    return taken;
  }

  // The sampled rows beyond the last neighbour stand for all the rows beyond it.
  void weigh_sample(const Tiles& queries, Index query, const Neighbor* last) {
    // Neighbours were ranked by these distances.
    const Buffer distances = problem_.space.is_polynomial() ? feature_distances(queries, query)
                                                            : plain_distances(queries, query);
    double beyond = 0;
    for (Index i = 0; i < sampled_; ++i) {
      const bool is_near =
          last != nullptr && !(*last < Neighbor{distances[i], shared_.sample_groups[i], 0});
      counts_[i] = is_near ? 0 : 1;
      beyond += counts_[i];
    }
    if (beyond == 0) return;
    // Rows equal to the query drop out later; until then they count as beyond.
    double equal = 0;
    for (Index i = 0; i < sampled_; ++i) equal += distances[i] == 0 && counts_[i] == 0 ? 1 : 0;
    const double count =
        static_cast<double>(problem_.rows.rows() - (subset_.rows() - sampled_)) / (beyond + equal);
    const double root = std::sqrt(count);
    for (Index i = 0; i < sampled_; ++i) {
      root_counts_[i] = counts_[i] * root;
      counts_[i] *= count;
    }
  }

  Buffer plain_distances(const Tiles& queries, Index query) const {
    Buffer distances(subset_.padded_rows());
    tile_distances(subset_, distances.size(), queries, query, 1, distances.data(), 0);
    return distances;
  }

  Buffer feature_distances(const Tiles& queries, Index query) {
    Buffer distances = plain_distances(queries, query);
    double norm = 0;
    if (problem_.space.is_polynomial()) {
      norms_ = squared_norms(subset_, 0, subset_.rows());
      norm = squared_norms(queries, query, 1)[0];
    }
    problem_.space.map(distances.data(), subset_.rows(), norm, norms_.data());
    return distances;
  }

  LogAbof score_by_pairs(const Tiles& queries, Index query) {
    const Index rows = subset_.rows();
    const Viewpoint view(problem_.variant, feature_distances(queries, query).data(), counts_.data(),
                         rows);
    // Distances within the sample are the same for every query.
    const Index known = between_.cols() > 0 ? sampled_ : 0;
    if (between_.cols() < rows) {
      Matrix larger(subset_.padded_rows(), subset_.padded_rows());
      for (Index b = 0; b < known; ++b) std::copy_n(between_.column(b), b, larger.column(b));
      between_ = std::move(larger);
    }
    tile_distances(subset_, subset_.padded_rows(), subset_, known, rows - known,
                   between_.column(known), between_.rows());
    for (Index b = known; b < rows; ++b) {
      problem_.space.map(between_.column(b), b, norms_.empty() ? 0 : norms_[b], norms_.data());
    }
    const auto write = [&](Index col, double* out) {
      for (Index row = 0; row < rows; ++row) out[row] = subset_(row, col) - queries(query, col);
    };
    return abof_by_pairs(view, between_.view(),
                         {problem_.space.is_linear() ? subset_.cols() : 0, write});
  }

  const Neighborhoods& shared_;
  const Problem& problem_;
  Index sampled_;
  Tiles subset_;
  Buffer counts_;
  Buffer root_counts_;
  Buffer norms_;
  Matrix between_;
  std::optional<MomentScorer> moments_;
};

// Neighbours on a grid can all meet at right angles. That says nothing about the query, so its
// neighbourhood is widened until the pairs differ.
void score_tile(const Neighborhoods& shared, SubsetScorer& scorer, const Tiles& queries, Index tile,
                Index k, double* out) {
  std::uint32_t open = ~0U;
  for (; open != 0; k *= 2) {
    const bool can_widen =
        k < std::min(kMaxWidened, shared.problem.rows.rows()) && shared.sample_groups.empty();
    const std::vector<Neighbors> lists = shared.nearest(queries, tile, k);
    const std::uint32_t wanted = std::exchange(open, 0);
    for (Index q = 0; q < lists.size(); ++q) {
      if ((wanted >> q & 1U) == 0) continue;
      const LogAbof score = scorer.score(queries, tile * kTileRows + q, lists[q], k);
      out[q] = score.value;
      if (score.flat && can_widen) open |= 1U << q;
    }
  }
}

}  // namespace

Buffer approximate(const Problem& problem, Index k, const Rows& sample, Runner& runner) {
  const Neighborhoods shared(problem, k, sample, runner);
  const Index count = problem.scored().rows();
  std::optional<KdTree> new_queries;
  if (problem.queries) new_queries.emplace(*problem.queries, first_rows(count), count, runner);
  const KdTree& queries = new_queries ? *new_queries : shared.search.tree();

  Buffer by_place(queries.size(), kNaN);
  const auto subset = static_cast<double>(k + sample.size());
  const double cycles =
      shared.search.cycles_per_tile() +
      kTileRows * subset * std::min(subset, static_cast<double>(problem.rows.cols()));
  runner.run_share(ceil_div(queries.size(), kTileRows), cycles, [&](Index begin, Index end) {
    SubsetScorer scorer(shared);
    for (Index tile = begin; tile < end; ++tile) {
      score_tile(shared, scorer, queries.tiles(), tile, k, &by_place[tile * kTileRows]);
    }
  });

  Buffer result(count);
  for (Index place = 0; place < queries.size(); ++place)
    result[queries.rows()[place]] = by_place[place];
  if (!problem.queries) {
    const DistinctRows& distinct = shared.search.distinct();
    for (Index row = 0; row < count; ++row)
      result[row] = result[distinct.first[distinct.group[row]]];
  }
  return result;
}

}  // namespace oddpoint::abod
