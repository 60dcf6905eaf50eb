#include "core/abod/gram.h"

#include "core/columns/kernels.h"
#include "core/neighbors/pairwise.h"

namespace oddpoint::abod {
namespace {

// The law of cosines loses about this factor of precision for a row this much nearer than the
// ones it is paired with.
constexpr double kLopsided = 1e4;
constexpr Index kMaxExactRows = 16;

// How many of the nearest rows are far nearer than the next one.
Index lopsided_count(const Viewpoint& view, const Rows& nearest) {
  Index count = 0;
  for (Index i = 1; i < nearest.size(); ++i) {
    if (view.distance[nearest[i]] > kLopsided * view.distance[nearest[i - 1]]) count = i;
  }
  return count;
}

// <B - A, C - A> for the row b and every row c.
Buffer inner_products(const Offsets& offsets, Index rows, Row b) {
  Buffer inner(rows, 0.0);
  Buffer column(rows);
  for (Index col = 0; col < offsets.cols; ++col) {
    offsets.write(col, column.data());
    columns::kernels().subtract_column(column.data(), rows, 0, -column[b], inner.data());
  }
  return inner;
}

// The spread of 1 - cos = |u_b - u_c|^2 / 2.
PairSpread chord_spread(const Viewpoint& view, const Offsets& offsets) {
  Matrix directions(view.rows(), offsets.cols);
  for (Index col = 0; col < offsets.cols; ++col) {
    offsets.write(col, directions.column(col));
    for (Index row = 0; row < view.rows(); ++row) directions(row, col) *= view.stretch[row];
  }
  const Buffer origin(offsets.cols, 0.0);
  const Buffer factor(offsets.cols, 1.0);
  Runner alone;
  const Matrix chords =
      pairwise_distances({directions.view(), origin.data(), factor.data()}, alone);
  PairSpread pairs;
  for (Index b = 1; b < view.rows(); ++b) {
    pairs.merge(PairSpread::of(
        b, [&](Index c) { return chords(c, b) / 2; },
        [&](Index c) { return view.weight[b] * view.weight[c]; }));
  }
  return pairs;
}

}  // namespace

LogAbof abof_by_pairs(const Viewpoint& view, MatrixView between, const Offsets& offsets) {
  const Index rows = view.rows();
  const Buffer& r = view.distance;
  Buffer weight = view.weight;
  Buffer values(rows);
  PairSpread pairs;
  const auto add_pairs = [&](double weight_b, Index count) {
    pairs.merge(PairSpread::of(
        count, [&](Index c) { return values[c]; }, [&](Index c) { return weight_b * weight[c]; }));
  };

  const Rows nearest = offsets.cols > 0 ? view.nearest(kMaxExactRows + 1) : Rows();
  for (Index i = 0, count = lopsided_count(view, nearest); i < count; ++i) {
    const Row b = nearest[i];
    values = inner_products(offsets, rows, b);
    for (Index c = 0; c < rows; ++c) {
      const double inner = values[c] * view.stretch[b] * view.stretch[c];
      values[c] = view.is_cosine() ? 1 - inner : inner;
    }
    add_pairs(std::exchange(weight[b], 0), rows);
  }

  double cancelled = 0;
  for (Index b = 1; b < rows; ++b) {
    if (weight[b] == 0) continue;
    const double* to_b = between.column(b);
    for (Index c = 0; c < b; ++c) {
      // 1 - cos keeps the digits of nearly equal cosines, and has the same variance.
      const double twice = view.is_cosine() ? to_b[c] - (r[b] - r[c]) * (r[b] - r[c])
                                            : r[b] * r[b] + r[c] * r[c] - to_b[c];
      values[c] = 0.5 * twice * view.stretch[b] * view.stretch[c];
    }
    add_pairs(weight[b], b);
    cancelled = std::max(cancelled, to_b[b - 1] * view.stretch[b] * view.stretch[b - 1]);
  }
  const bool is_lined_up = view.is_cosine() && pairs.mean < kTrustedShare * cancelled;
  return view.finish(is_lined_up && offsets.cols > 0 ? chord_spread(view, offsets) : pairs);
}

std::uint32_t abof_by_lanes(Variant variant, MatrixView to_queries, MatrixView between,
                            LogAbof* out) {
  const Index rows = between.cols;
  const Buffer ones(rows, 1.0);
  std::vector<PairTerms> terms(rows);
  std::array<double, simd::kGroup> pair_weight{};
  std::array<double, simd::kGroup> unit{};
  std::uint32_t doubtful = 0;

  for (Index q = 0; q < to_queries.cols; ++q) {
    const Viewpoint view(variant, to_queries.column(q), ones.data(), rows);
    if (lopsided_count(view, view.nearest(kMaxExactRows + 1)) > 0) doubtful |= 1U << q;
    unit[q] = view.unit();
    double weight_so_far = 0;
    for (Index row = 0; row < rows; ++row) {
      PairTerms& term = terms[row];
      term.distance[q] = to_queries(row, q);
      term.root_weight[q] = std::sqrt(view.weight[row]);
      term.gain[q] = term.root_weight[q] * view.stretch[row];
      term.gain_distance[q] = term.gain[q] * term.distance[q];
      pair_weight[q] += weight_so_far * view.weight[row];
      weight_so_far += view.weight[row];
    }
  }

  std::array<double, simd::kGroup> sums{};
  std::array<double, simd::kGroup> squares{};
  kernels().angle_pairs(terms.data(), between, sums.data(), squares.data());
  for (Index q = 0; q < to_queries.cols; ++q) {
    const double mean = sums[q] / (2 * pair_weight[q]);
    const double mean_square = squares[q] / (4 * pair_weight[q]);
    const double variance = mean_square - mean * mean;
    // Right angles leave values that are nothing but rounding.
    if (variance > kTrustedShare * mean_square && mean_square > 1e-20 && mean_square < 1e250) {
      out[q] = {std::log(variance) - 4 * std::log(unit[q]), false};
    } else {
      doubtful |= 1U << q;
    }
  }
  return doubtful;
}

}  // namespace oddpoint::abod
