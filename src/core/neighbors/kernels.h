// The vector kernels of distances, and their arguments.
#pragma once

#include "core/columns/tiles.h"
#include "core/simd/levels.h"

namespace oddpoint {

// The Minkowski distance of this power: 1, 2 and infinity have their own fast kernels.
struct Metric {
  double power = 2;
};

}  // namespace oddpoint

namespace oddpoint::neighbors {

struct DistanceJob {
  Metric metric;
  Index dim;
  const double* const* queries;  // points within Tiles
  Index query_count;
  const double* tiles;
  Index rows;   // a multiple of kTileRows
  double* out;  // squared distances, a run of `rows` per query
  Index out_stride;
};

struct Kernels {
  void (*distances)(const DistanceJob& job);
  std::uint32_t (*box_gaps)(Metric metric, Index dim, const double* tile, const double* box,
                            const double* reach, double* gaps);
  Index (*find_within)(const double* distances, Index rows, double reach, Row* found);
};

// Those of the instruction level in use.
const Kernels& kernels();

}  // namespace oddpoint::neighbors
