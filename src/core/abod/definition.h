// What the angle-based outlier factor is (Kriegel, Schubert and Zimek, 2008).
//
// Seen from a row A, every other row B at a distance r > 0 has a vector u and a weight w:
//
//   variant      u                w
//   kriegel      (B - A) / r^2    1 / r
//   unweighted   (B - A) / r^2    1
//   cosine       (B - A) / r      1
//
// ABOF(A) is the variance of <u_b, u_c> over all pairs b < c, each with weight w_b w_c.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/abod/kernels.h"

namespace oddpoint::abod {

// The weighted variance of a set of values, in a form that merges without cancellation.
struct PairSpread {
  double weight = 0;
  double mean = 0;
  double squares = 0;  // weighted squared deviations from the mean

  double variance() const { return weight > 0 ? squares / weight : 0; }

  void merge(const PairSpread& other) {
    if (other.weight <= 0) return;
    const double total = weight + other.weight;
    const double gap = other.mean - mean;
    squares += other.squares + gap * gap * (weight / total) * other.weight;
    mean = weight > other.weight ? mean + gap * (other.weight / total)
                                 : other.mean - gap * (weight / total);
    weight = total;
  }

  // Two passes over value(i) with weight(i), for i below `count`.
  template <class Value, class Weight>
  static PairSpread of(Index count, const Value& value, const Weight& weight) {
    PairSpread spread;
    for (Index i = 0; i < count; ++i) {
      spread.weight += weight(i);
      spread.mean += weight(i) * value(i);
    }
    if (spread.weight <= 0) return {};
    spread.mean /= spread.weight;
    double drift = 0;  // the mean's own rounding, which counts when one weight dominates
    for (Index i = 0; i < count; ++i) {
      const double gap = value(i) - spread.mean;
      drift += weight(i) * gap;
      spread.squares += weight(i) * gap * gap;
    }
    spread.squares -= drift * (drift / spread.weight);
    return spread;
  }
};

// A log ABOF. A variance within rounding of 0 is raised to that level, so scores stay finite.
struct LogAbof {
  double value;
  bool flat;  // the variance was 0 to within rounding
};

// How the other rows look from one row. Lengths are taken in a unit between its two smallest
// distances, which keeps their high powers in range.
class Viewpoint {
 public:
  // `counts` says how many rows each row stands for.
  Viewpoint(Variant variant, const double* squared_distances, const double* counts, Index rows);

  Index rows() const { return weight.size(); }
  bool is_cosine() const { return variant_ == Variant::kCosine; }
  double unit() const { return unit_; }
  // Up to `count` rows with weight, nearest first.
  Rows nearest(Index count) const;
  LogAbof finish(const PairSpread& pairs) const;

  Buffer distance;
  Buffer stretch;  // u = stretch * (B - A)
  Buffer weight;

 private:
  Variant variant_;
  double unit_ = 1;
  double shortest_u_ = 1;
};

// The fast sums subtract large terms. Their result is trusted while it keeps this share of them,
// which leaves about ten good digits.
constexpr double kTrustedShare = 1e-5;

}  // namespace oddpoint::abod
