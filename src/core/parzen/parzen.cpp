// Picks the algorithm, then mends the sums that came out too small to trust.
#include "core/parzen/parzen.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/neighbors/distinct.h"
#include "core/parzen/bulk.h"
#include "core/parzen/direct.h"
#include "core/parzen/line.h"
#include "core/parzen/mixture.h"
#include "core/random.h"

namespace oddpoint::parzen {
namespace {

Rows weighted_rows(const Problem& problem) {
  Rows rows = first_rows(problem.rows.rows());
  if (problem.weights == nullptr) return rows;
  return rows_where(rows, [&](Row row) { return problem.weights[row] != 0; });
}

// Looks at 8 sqrt(n) random rows. If every row had one copy, about 32 pairs of those would match.
bool has_many_copies(const ScaledView& points) {
  if (points.rows() < 4096) return false;
  Rows probes(static_cast<Index>(8 * std::sqrt(static_cast<double>(points.rows()))));
  Random random(0, 0);
  for (Row& probe : probes) probe = random.below(points.rows());
  std::sort(probes.begin(), probes.end());
  probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
  const Matrix probed = take_rows(points.raw, probes);
  return DistinctRows(points.over(probed)).size() + 16 < probes.size();
}

void sum_over_rows(const Problem& problem, const Rows& sources, double* sums, Runner& runner) {
  if (suits_mixture(problem)) return sum_mixture(problem, sources, sums, runner);
  sum_directly(problem, sources, sums, runner);
}

// Sums over distinct rows, each with the weight of all its copies.
void sum_over_distinct(const Problem& problem, double* sums, Runner& runner) {
  const DistinctRows distinct(problem.rows);
  const Index rows = problem.rows.rows();
  // A row's copies are added up from both sides, since subtracting its own weight could cancel.
  Buffer others(rows);
  Buffer weights(distinct.size(), 0.0);
  Buffer after(distinct.size(), 0.0);
  for (Index row = 0; row < rows; ++row) {
    others[row] = weights[distinct.group[row]];
    weights[distinct.group[row]] += problem.weight(row);
  }
  for (Index row = rows; row-- > 0;) {
    others[row] += after[distinct.group[row]];
    after[distinct.group[row]] += problem.weight(row);
  }

  const Matrix distinct_rows = take_rows(problem.rows.raw, distinct.first);
  Problem merged = problem;
  merged.rows = problem.rows.over(distinct_rows);
  merged.weights = weights.data();
  if (problem.queries) return sum_over_rows(merged, weighted_rows(merged), sums, runner);
  Buffer merged_sums(distinct.size(), kNaN);
  sum_over_rows(merged, weighted_rows(merged), merged_sums.data(), runner);
  for (Index row = 0; row < rows; ++row)
    sums[row] = merged_sums[distinct.group[row]] + others[row] * own_term(problem, row);
}

}  // namespace

double own_term(const Problem& problem, Index row) {
  double product = 1;
  double factor = 1;
  for (Index i = 0; i < problem.mirrors.size(); ++i) {
    const auto [col, sign, shift] = problem.mirrors[i];
    if (i > 0 && col != problem.mirrors[i - 1].col) product *= std::exchange(factor, 1);
    const double u = (shift + (sign - 1) * problem.rows(row, col)) / problem.width;
    factor += std::exp(-u * u / 2);
  }
  return product * factor;
}

EmptySums log_sums(const Problem& problem, double log_offset, double* sums, Runner& runner) {
  const Rows sources = weighted_rows(problem);
  const Index count = problem.scored().rows();
  if (runner.is_shared()) std::fill_n(sums, count, kNaN);
  if (suits_grid(problem)) {
    sum_bulk_and_tail(problem, sources, sums, runner);
  } else if (suits_line(problem)) {
    sum_along_line(problem, sources, sums, runner);
  } else if (problem.scored().rows() >= 256 && has_many_copies(problem.rows)) {
    sum_over_distinct(problem, sums, runner);
  } else {
    sum_over_rows(problem, sources, sums, runner);
  }

  Rows faint;
  const double smallest = problem.is_compact() ? std::numeric_limits<double>::min() : kSmallestSum;
  for (Row query = 0; query < count; ++query) {
    sums[query] += problem.start(query);
    if (sums[query] < smallest) faint.push_back(query);
  }
  runner.run_ranges(count, 2, [&](Index begin, Index end) {
    columns::kernels().logarithms(sums + begin, end - begin, log_offset);
  });
  EmptySums result;
  if (faint.empty()) return result;

  const TreeSum far(problem, sources, faint, runner);
  const std::vector<TreeSum::Far> found = far.from_nearest(runner);
  for (const auto& [query, gap, log_sum] : found) {
    sums[query] = log_sum + log_offset;
    if (!problem.is_compact()) continue;
    result.queries.push_back(query);
    result.gaps.push_back(gap);
  }
  return result;
}

}  // namespace oddpoint::parzen
