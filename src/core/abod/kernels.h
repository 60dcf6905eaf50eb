// The vector kernels of ABOD, and their arguments.
#pragma once

#include <array>

#include "core/columns/tiles.h"
#include "core/simd/levels.h"

namespace oddpoint::abod {

using simd::kGroup;

enum class Variant { kKriegel, kUnweighted, kCosine };

// Rows closer than this, squared, count as equal.
constexpr double kSamePoint = 1e-300;

struct MomentJob {
  Variant variant;
  Index dim;
  const double* query;
  const double* tiles;
  const double* root_counts;  // square root of how many rows each row stands for
  Index rows;
  const double* centre;  // m, or null for none
  double unit;           // lengths are taken in this unit
  double* scratch;       // moment_scratch_size(dim) doubles
  double* moments;       // += sum w (e, 1)(e, 1)', packed by rows of the lower triangle
  double* self;          // += sum w^2, sum w^2 z, sum w^2 z^2, sum w |e|^4
};

constexpr Index kMomentChunk = 128;
constexpr Index triangle_size(Index side) { return side * (side + 1) / 2; }
constexpr Index moment_scratch_size(Index dim) {
  return (dim + 1) * kMomentChunk + triangle_size(dim + 1) * kGroup;
}

// What a row contributes to the pairs seen from each of kGroup queries.
struct PairTerms {
  std::array<double, kGroup> distance;  // squared
  std::array<double, kGroup> root_weight;
  std::array<double, kGroup> gain;  // root_weight * |u| / r
  std::array<double, kGroup> gain_distance;
};

struct Kernels {
  // angle_kernels.h
  void (*angle_moments)(const MomentJob& job);
  void (*angle_pairs)(const PairTerms* terms, MatrixView distances, double* sums, double* squares);

  // feature_kernels.h
  void (*rbf_distances)(double* distances, Index count, double gamma);
  void (*polynomial_distances)(double* distances, Index count, int degree, double norm,
                               const double* norms);
};

// Those of the instruction level in use.
const Kernels& kernels();

}  // namespace oddpoint::abod
