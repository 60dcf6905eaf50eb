// The vector kernels of the Parzen estimate, and their arguments.
#pragma once

#include <array>

#include "core/columns/tiles.h"
#include "core/simd/levels.h"

namespace oddpoint::parzen {

enum class Profile {
  kGaussian,
  kExponential,
  kUniform,
  kTriangular,
  kEpanechnikov,
  kBiweight,
  kTriweight,
  kCosine,
  kSeries  // a given polynomial in 2 u - 1, up to u = 1
};

// cos(pi u / 2) / (1 - u^2) as a polynomial in u^2, so that the kernel keeps its digits at the
// edge: its Taylor series, and a Chebyshev interpolant with a relative error of 1.2e-9.
constexpr double kCosineFine[] = {1.0,
                                  -0.2337005501361698,
                                  0.019968957764878184,
                                  -0.0008945229984747742,
                                  2.4737276364651982e-05,
                                  -4.647660084086158e-07,
                                  6.321469473201108e-09,
                                  -6.513361059074081e-11,
                                  5.260205590538664e-13};
constexpr double kCosineCoarse[] = {0.99999999912260895, -0.23370050625459476, 0.019968606206785984,
                                    -0.0008935355014324369, 2.3600689559028564e-05};

// Enough to give the exponential kernel's peak within 1e-7.
constexpr Index kSeriesTerms = 16;

// A row exactly one bandwidth away is outside a compact kernel, whichever way u^2 was rounded.
constexpr double kEdge = 1 - 1e-13;

// A bound reflects a coordinate x to shift + sign * x.
struct Mirror {
  Index col;
  double sign;
  double shift;
};

// With bounds, a Gaussian term is the plain one times a factor for each column: 1 plus the
// relative heights of the query's images. So no sum over the corners is needed.
struct Folding {
  const Mirror* mirrors;  // in order of their columns
  Index count;
  double least;  // the log2 of the lowest relative height that counts
  Index dim;
  const double* tiles;
  const double* query;  // a point within Tiles
};

struct ProfileJob {
  Profile profile;
  double inverse_square_width;  // turns a squared distance into u^2
  bool coarse;                  // a relative error of kCoarseError will do
  const double* distances;      // squared
  const double* weights;
  Index rows;           // a multiple of kTileRows
  double base;          // squared distance whose kernel value counts as 1 (unbounded kernels)
  double query_weight;  // with `row_sums`: row_sums[i] += query_weight * K(i)
  double* row_sums;
  const double* series;
  Folding folding;
};

constexpr double kCoarseError = 3e-9;

constexpr Index kSampleQueries = 64;

// In these coordinates the kernel is 2^-(squared distance).
struct SampleJob {
  Index dim;
  const float* queries;  // kSampleQueries of them, column-major
  const float* sources;  // each row's coordinates, its weight, and its weight for an equal query
  Index rows;            // an even number
  float* sums;
  float* nearest;  // squared distances, which `from_nearest` lowers and takes the sums relative to
};

// Gaussian windows that tie points to the nodes of a regular grid in 1 to 3 dimensions.
struct GridWindow {
  Index dim;
  Index width;  // nodes per axis; the first axis takes round_up(width, kGroup)
  std::array<Index, 3> stride;
  double sharpness;  // a node t steps away has weight 2^(-sharpness t^2)
  bool coarse;
};

constexpr Index kMaxWindow = 24;

struct Kernels {
  // density_kernels.h
  double (*profile_sum)(const ProfileJob& job);

  // sample_kernels.h
  void (*sample_sums)(const SampleJob& job, bool from_nearest);

  // grid_kernels.h
  void (*grid_positions)(const double* values, double origin, double factor, double low,
                         double last, double* out);
  void (*grid_corners)(Index dim, const Index* strides, const double* tile, Index* corners);
  void (*grid_spread)(const GridWindow& window, const double* tile, const double* weights,
                      Index count, double* grid);
  void (*grid_gather)(const GridWindow& window, const double* tile, Index count, const double* grid,
                      double* out);
};

// Those of the instruction level in use.
const Kernels& kernels();

}  // namespace oddpoint::parzen
