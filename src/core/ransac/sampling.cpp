#include "core/ransac/sampling.h"

namespace oddpoint::ransac {
namespace {

// One random row from each of `count` equal stretches, which reads memory in order.
Rows spaced_rows(Index rows, Index count, Random& random) {
  if (rows <= count) return first_rows(rows);
  Rows chosen(count);
  for (Index i = 0; i < count; ++i)
    chosen[i] = static_cast<Row>(i * rows / count) + random.below(rows / count);
  return chosen;
}

// Orders rows by their values. That order survives a shuffle of the rows, a change of units and
// the addition of a trend, so the search survives them too.
void sort_by_value(const Design& design, Rows& rows) {
  std::vector<const double*> keys;
  for (const Column& column : design.columns) {
    if (column.values != nullptr) keys.push_back(column.values);
  }
  if (design.weights != nullptr) keys.push_back(design.weights);
  std::sort(rows.begin(), rows.end(), [&](Row a, Row b) {
    for (const double* key : keys) {
      if (key[a] != key[b]) return key[a] < key[b];
    }
    return a < b;
  });
}

// Keeps `count` of the rows, in random order.
void keep_random(Rows& rows, Index count, Random& random) {
  for (Index i = 0; i < count; ++i) std::swap(rows[i], rows[i + random.below(rows.size() - i)]);
  rows.resize(count);
}

}  // namespace

SampledRows sample_rows(const Design& design, Index count, Index noise_count, std::uint64_t seed) {
  Random random(seed, ~0ULL);
  SampledRows rows;
  rows.for_trials = rows.for_noise = spaced_rows(design.rows, std::max(noise_count, count), random);
  if (rows.for_noise.size() == design.rows) sort_by_value(design, rows.for_trials);
  keep_random(rows.for_trials, std::min(count, design.rows), random);
  return rows;
}

}  // namespace oddpoint::ransac
