#include "core/ransac/sampling.h"

#include <cmath>

#include "core/columns/order_statistics.h"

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

// 1 or -1, so that a column times its direction is the same whichever sign it was given. It points
// along the column's longer tail, or if the two are alike, the way that `other` rises.
double direction_of(const double* values, const double* other, Index count) {
  const double centre = median(values, count);
  const double other_centre = median(other, count);
  double lean = 0;
  double size = 0;
  double slope = 0;
  for (Index i = 0; i < count; ++i) {
    lean += values[i] - centre;
    size += std::abs(values[i] - centre);
    slope += (values[i] - centre) * (other[i] - other_centre);
  }
  return (std::abs(lean) > kTieTolerance * size ? lean : slope) < 0 ? -1 : 1;
}

// Orders rows by their values. That order survives a shuffle of the rows, a change of units or
// signs, and the addition of a trend, so the search survives them too.
Rows rows_by_value(const Design& design) {
  std::vector<const double*> keys;
  for (const Column& column : design.columns) {
    if (column.values != nullptr) keys.push_back(column.values);
  }
  if (design.weights != nullptr) keys.push_back(design.weights);
  // Most keys are never reached, so each direction is found when it is first needed.
  std::vector<double> directions(keys.size(), 0.0);
  const auto direction = [&](Index i) {
    if (directions[i] == 0)
      directions[i] = direction_of(keys[i], design.response().values, design.rows);
    return directions[i];
  };
  const auto is_before = [&](Row a, Row b) {
    for (Index i = 1; i < keys.size(); ++i) {
      if (keys[i][a] != keys[i][b]) return direction(i) * keys[i][a] < direction(i) * keys[i][b];
    }
    return a < b;
  };
  Rows rows = sorted_positions(keys[0], design.rows);
  if (direction(0) < 0) std::reverse(rows.begin(), rows.end());
  for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
    while (last != rows.end() && keys[0][*last] == keys[0][*first]) ++last;
    if (last - first > 1) std::sort(first, last, is_before);
  }
  return rows;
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
  if (rows.for_noise.size() == design.rows) rows.for_trials = rows_by_value(design);
  keep_random(rows.for_trials, std::min(count, design.rows), random);
  return rows;
}

}  // namespace oddpoint::ransac
