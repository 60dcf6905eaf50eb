#include "core/abod/moments.h"

#include "core/columns/kernels.h"
#include "core/neighbors/pairwise.h"

namespace oddpoint::abod {
namespace {

constexpr Index kMaxPeeled = 64;

// The pairs of row b with every row that still has weight.
PairSpread pairs_with(const Tiles& tiles, const double* query, const Viewpoint& view, Row b,
                      double weight_b) {
  const Index dim = tiles.cols();
  std::vector<double> u(dim);
  for (Index col = 0; col < dim; ++col)
    u[col] = (tiles(b, col) - query[col * kTileRows]) * view.stretch[b];
  Buffer inner(tiles.padded_rows(), 0.0);
  for (Index first = 0; first < inner.size(); first += kTileRows) {
    for (Index col = 0; col < dim; ++col) {
      columns::kernels().subtract_column(tiles.point(first) + col * kTileRows, kTileRows,
                                         query[col * kTileRows], -u[col], &inner[first]);
    }
  }
  return PairSpread::of(
      view.rows(), [&](Index c) { return inner[c] * view.stretch[c]; },
      [&](Index c) { return weight_b * view.weight[c]; });
}

}  // namespace

MomentScorer::MomentScorer(Variant variant, Index dim)
    : variant_(variant), dim_(dim), scratch_(moment_scratch_size(dim)) {}

double MomentScorer::cycles_per_query(Index rows, Index dim) {
  const auto entries = static_cast<double>(triangle_size(dim + 1));
  const double per_entry = dim < 40 ? 1.0 / 14 : 1.0 / 10;
  return static_cast<double>(rows) * (2 + 0.2 * static_cast<double>(dim) + entries * per_entry) +
         8 * entries;
}

MomentScorer::Sums MomentScorer::no_sums() const {
  return {std::vector<double>(triangle_size(dim_ + 1))};
}

void MomentScorer::add(Sums& sums, const Tiles& tiles, const double* root_counts, Index begin,
                       Index end, const double* query, const double* centre, double unit) {
  kernels().angle_moments({variant_, dim_, query, tiles.point(begin), root_counts + begin,
                           end - begin, centre, unit, scratch_.data(), sums.moments.data(),
                           sums.self.data()});
}

// With e = u - m, the sums hold C = sum w e e', f = sum w e and W = sum w. A pair's value is
// |m|^2 + <m, e_b> + <m, e_c> + <e_b, e_c>; t0, t1 and t2 below are the total weight and the
// weighted sums of the part after |m|^2 and of its square, over ordered pairs with b != c.
MomentScorer::Estimate MomentScorer::estimate(const Sums& sums, const double* centre) const {
  const double* f = &sums.moments[triangle_size(dim_)];
  const double total = f[dim_];
  double c_norm = 0, trace = 0, ff = 0, mm = 0, mf = 0, mcm = 0, mcf = 0;  // NOLINT(*-isolate-*)
  for (Index i = 0; i < dim_; ++i) {
    const double* row = &sums.moments[triangle_size(i)];
    for (Index j = 0; j < i; ++j) c_norm += 2 * row[j] * row[j];
    c_norm += row[i] * row[i];
    trace += row[i];
    ff += f[i] * f[i];
    if (centre == nullptr) continue;
    const double* m = centre;
    mm += m[i] * m[i];
    mf += m[i] * f[i];
    for (Index j = 0; j <= i; ++j) {
      const double entry = j == i ? row[j] / 2 : row[j];
      mcm += 2 * entry * m[i] * m[j];
      mcf += entry * (m[i] * f[j] + m[j] * f[i]);
    }
  }

  const double t0 = total * total - sums.self[0];
  if (!(t0 > 4 * kEpsilon * total * total)) return {{}, kInfinity};
  double t1 = 2 * total * mf + ff - sums.self[1];
  double gross = 2 * total * mcm + 2 * mf * mf + 4 * mcf + c_norm;
  double t2 = gross - sums.self[2];
  if (variant_ == Variant::kCosine && centre != nullptr) {
    // Nearly equal cosines keep their digits as 1 - cos = |e_b - e_c|^2 / 2, which is 0 for b = c.
    mm = 0;
    t1 = total * trace - ff;
    t2 = gross = total * sums.self[3] / 2 + trace * trace / 2 + c_norm;
  }
  // If one row has nearly all the weight, the total weight itself is lost to cancellation.
  return {{t0 / 2, mm + t1 / t0, std::max(t2 - t1 * (t1 / t0), 0.0) / 2},
          t0 > kTrustedShare * total * total ? gross / 2 : kInfinity};
}

void MomentScorer::score(const CountedRows& rows, const Tiles& queries, Index first, Index count,
                         LogAbof* out) {
  const Index padded = rows.tiles.padded_rows();
  const Index span = round_up(std::max<Index>(32768 / (dim_ + 1), 2048), kMomentChunk);
  std::vector<Sums> sums(count, no_sums());
  for (Index begin = 0; begin < padded; begin += span) {
    for (Index q = 0; q < count; ++q) {
      add(sums[q], rows.tiles, rows.root_counts.data(), begin, std::min(padded, begin + span),
          queries.point(first + q));
    }
  }
  for (Index q = 0; q < count; ++q) {
    const auto [pairs, cancelled] = estimate(sums[q], nullptr);
    const bool in_range = cancelled > 1e-250 && cancelled < 1e250;
    out[q] = in_range && pairs.squares > kTrustedShare * cancelled
                 ? LogAbof{std::log(pairs.variance()), false}
                 : score_carefully(rows, queries, first + q);
  }
}

MomentScorer::Estimate MomentScorer::centred_estimate(const Tiles& tiles, const Buffer& root_counts,
                                                      const double* query, double unit) {
  std::vector<double> centre(dim_);
  Sums sums = no_sums();
  add(sums, tiles, root_counts.data(), 0, tiles.padded_rows(), query, centre.data(), unit);
  const double* first_moment = &sums.moments[triangle_size(dim_)];
  if (!(first_moment[dim_] > 0)) return {{}, 0};
  for (Index col = 0; col < dim_; ++col) centre[col] = first_moment[col] / first_moment[dim_];
  sums = no_sums();
  add(sums, tiles, root_counts.data(), 0, tiles.padded_rows(), query, centre.data(), unit);
  return estimate(sums, centre.data());
}

LogAbof MomentScorer::score_carefully(const CountedRows& rows, const Tiles& queries, Index query) {
  const Tiles& tiles = rows.tiles;
  const double* point = queries.point(query);
  Buffer distances(tiles.padded_rows());
  tile_distances(tiles, distances.size(), queries, query, 1, distances.data(), 0);
  Viewpoint view(variant_, distances.data(), rows.counts.data(), tiles.rows());

  // Cosines all have the same size, so no row dominates and none needs peeling.
  const Rows nearest = view.nearest(view.is_cosine() ? 0 : kMaxPeeled);
  Buffer root_counts = rows.root_counts;
  PairSpread peeled;
  for (Index done = 0, wanted = 2;; wanted *= 4) {
    for (; done < std::min(wanted, nearest.size()); ++done) {
      const Row b = nearest[done];
      root_counts[b] = 0;
      peeled.merge(pairs_with(tiles, point, view, b, std::exchange(view.weight[b], 0)));
    }
    auto [pairs, cancelled] = centred_estimate(tiles, root_counts, point, view.unit());
    pairs.merge(peeled);
    if (pairs.squares >= kTrustedShare * cancelled || done == nearest.size()) {
      return view.finish(pairs);
    }
  }
}

}  // namespace oddpoint::abod
