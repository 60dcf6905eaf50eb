// Squared Euclidean distances between all rows.
#pragma once

#include "core/columns/tiles.h"
#include "core/parallel.h"

namespace oddpoint {

// Column q holds the distances from query q to every point, then unset padding up to a whole
// tile. Wide data is read a few columns at a time, and never copied whole.
Matrix cross_distances(const ScaledView& points, const ScaledView& queries, Runner& runner);

// The same for the points against themselves, in half the time.
Matrix pairwise_distances(const ScaledView& points, Runner& runner);

// Writes the distances from `count` consecutive points of `queries` to the first `rows` (whole
// tiles) of `points`.
void tile_distances(const Tiles& points, Index rows, const Tiles& queries, Index first, Index count,
                    double* out, Index stride);

}  // namespace oddpoint
