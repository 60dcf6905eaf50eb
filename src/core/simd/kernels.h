// The vector kernels: their arguments, and the table that picks an instruction level at run time.
#pragma once

#include <array>
#include <type_traits>

#include "core/tiles.h"

// GCC for Windows can misalign spilled AVX registers (GCC bug 54412), so there the wider levels
// are built only on request.
#if defined(__x86_64__) && (!defined(_WIN32) || defined(__clang__) || defined(ODDPOINT_WINDOWS_AVX))
#define ODDPOINT_WIDE_LEVELS
#endif

namespace oddpoint {

// The Minkowski distance of this power: 1, 2 and infinity have their own fast kernels.
struct Metric {
  double power = 2;
};

enum class Variant { kKriegel, kUnweighted, kCosine };

enum class Profile {
  kGaussian,
  kExponential,
  kUniform,
  kTriangular,
  kEpanechnikov,
  kBiweight,
  kTriweight,
  kCosine
};

namespace simd {

// The widest level's doubles per vector. Kernels that give each lane its own job take this many.
constexpr Index kGroup = 8;

// Three or more stages of a bitonic sorting network, on eight places held in registers.
struct SortStep {
  enum Kind { kSort, kMerge, kClean } kind;
  std::array<Row, 8> offsets;
};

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

struct ProfileJob {
  Profile profile;
  double inverse_square_width;  // turns a squared distance into u^2
  bool coarse;                  // a relative error of kCoarseError will do
  const double* distances;      // squared
  const double* weights;
  Index rows;            // a multiple of kTileRows
  double base;           // squared distance whose kernel value counts as 1 (unbounded kernels)
  double mirror_weight;  // with `mirror`: mirror[i] += mirror_weight * K(i)
  double* mirror;
};

constexpr double kCoarseError = 3e-9;

// Gaussian windows that tie points to the nodes of a regular grid in 1 to 3 dimensions.
struct GridWindow {
  Index dim;
  Index width;  // nodes per axis; the first axis takes round_up(width, kGroup)
  std::array<Index, 3> stride;
  double sharpness;  // a node t steps away has weight 2^(-sharpness t^2)
  bool coarse;
};

constexpr Index kMaxWindow = 24;

// Each buffer has a value for each row, and is filled up to a whole tile.
struct MixtureRows {
  Index count;
  const double* residuals;
  const double* reference;  // the residuals around which the background lies
  const double* evidence;   // what each row counts for
  const double* remote;     // 1 for a leverage point
  const double* positions;  // along the trend of uneven noise
  double* inlier_chances;   // the result
};

// Two halves of a bell, joined at the mode. A row's noise is this one stretched by
// 1 + growth * position.
struct NoiseShape {
  double mode = 0;
  double left = 1;  // the scale of each half
  double right = 1;
  bool is_skewed = false;           // or else the mode is 0 and the halves are alike
  double tail_freedom = kInfinity;  // of Student's t, which is normal at infinity; else odd
  double growth = 0;
};

struct Background {
  double centre = 0;
  double width = 1;
  double rate = 0;         // of outliers; 0 claims that all rows are inliers
  double remote_rate = 0;  // among leverage points
};

struct MixtureSums {
  enum Name {
    kLog2Likelihood,  // with the noise's mean scale as the unit of length
    kInliers,
    kRemoteOutliers,
    kBackgroundRows,
    kBackgroundSum,  // in background widths
    kBackgroundSquares,
    kSquares,  // in noise scales
    kLeftSquares,
    kSum,
    kLeftSum,
    kWeight,
    kLeftWeight,
    kPrecision,
    kStretch,  // the gradient in a row's log scale
    kStretchSlope,
    kSlope,  // of a row's log scale against the growth
    kSlopeSquares,
    kCount
  };
  std::array<double, kCount> values;

  double operator[](Name name) const { return values[name]; }
};

constexpr Index kLadderLevels = 15;

struct Kernels {
  const char* name;

  // core/column_kernels.h
  void (*rescale)(const double* values, Index count, double origin, double factor, double* out);
  void (*subtract_column)(const double* values, Index count, double origin, double factor,
                          double* out);
  double (*dot)(const double* a, const double* b, Index count);
  double (*largest_magnitude)(const double* values, Index count);
  void (*find_range)(const double* values, Index count, double* range);
  void (*sort_lanes)(double* values, const SortStep* steps, Index count);
  void (*logarithms)(double* values, Index count, double offset);

  // core/neighbors/distance_kernels.h
  void (*distances)(const DistanceJob& job);
  std::uint32_t (*box_gaps)(Metric metric, Index dim, const double* tile, const double* box,
                            const double* reach, double* gaps);
  Index (*count_within)(const double* distances, Index rows, double reach);
  Index (*find_within)(const double* distances, Index rows, double reach, Row* found);

  // core/abod/angle_kernels.h
  void (*angle_moments)(const MomentJob& job);
  void (*angle_pairs)(const PairTerms* terms, MatrixView distances, double* sums, double* squares);

  // core/abod/feature_kernels.h
  void (*rbf_distances)(double* distances, Index count, double gamma);
  void (*polynomial_distances)(double* distances, Index count, int degree, double norm,
                               const double* norms);

  // core/parzen/density_kernels.h
  double (*profile_sum)(const ProfileJob& job);

  // core/parzen/grid_kernels.h
  void (*grid_positions)(const double* values, double origin, double factor, double low,
                         double last, double* out);
  void (*grid_corners)(Index dim, const Index* strides, const double* tile, Index* corners);
  void (*grid_spread)(const GridWindow& window, const double* tile, const double* weights,
                      Index count, double* grid);
  void (*grid_gather)(const GridWindow& window, const double* tile, Index count, const double* grid,
                      double* out);
  void (*combine_lines)(const double* lines, Index stride, const double* taps, Index tap_count,
                        Index length, double* out);

  // core/ransac/residual_kernels.h
  void (*residual_lanes)(MatrixView table, Index rows, const double* coefficients, double* out);
  void (*ladder_merits)(const double* residuals, Index rows, double top, double* merits);
  void (*band_merits)(const double* residuals, const double* weights, Index rows, double threshold,
                      double* merits);
  MixtureSums (*mixture_sums)(const MixtureRows& rows, const NoiseShape& noise,
                              const Background& background, double noise_peak, double lone_density);
  void (*mark_band)(const double* residuals, Index rows, double threshold, std::uint32_t* marks);
  void (*absorb_rows)(double* triangle, Index cols, double* block, Index stride, Index rows,
                      const double* root_weights, const std::uint32_t* marks);
};

const Kernels& kernels();

// The levels that this processor can run, narrowest first. The last is the default.
std::vector<const Kernels*> available_levels();

// For tests and benchmarks. Not safe while a Runner is at work.
void use_level(const Kernels& level);

}  // namespace simd
}  // namespace oddpoint
