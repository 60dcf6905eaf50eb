// The vector kernels of RANSAC, and their arguments.
#pragma once

#include <array>
#include <cmath>

#include "core/columns/tiles.h"
#include "core/ransac/family.h"
#include "core/simd/levels.h"

namespace oddpoint::ransac {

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

// Flat is a line in two columns or a plane in three. Round is a circle or a sphere.
enum class Form { kFlat, kLineInSpace, kRound };

struct Figure {
  double anchor[3];  // a point on a flat shape, or the centre of a round one
  double axis[3];    // of length 1: the normal, or the direction of a line in space
  double radius;
};

constexpr Index kThresholdLevels = 15;

struct Kernels {
  // residual_kernels.h, mixture_kernels.h, shape_kernels.h and family_kernels.h
  void (*residual_lanes)(MatrixView table, Index rows, const double* coefficients, double* out);
  void (*halving_merits)(const double* residuals, Index rows, double top, double* merits);
  void (*band_merits)(const double* residuals, const double* weights, Index rows, double threshold,
                      double* merits);
  MixtureSums (*mixture_sums)(const MixtureRows& rows, const NoiseShape& noise,
                              const Background& background, double noise_peak, double lone_density);
  void (*mark_band)(const double* residuals, Index rows, double threshold, std::uint32_t* marks);
  void (*absorb_rows)(double* triangle, Index cols, double* block, Index stride, Index rows,
                      const double* root_weights, const std::uint32_t* marks);
  void (*shape_distances)(Form form, const Figure& figure, MatrixView points, Index rows,
                          double* out);
  void (*shape_products)(bool is_radial, const Figure& figure, MatrixView points,
                         const std::uint32_t* marks, double* products);
  void (*working_values)(const Family& family, const WorkingRows& rows);
};

// Those of the instruction level in use.
const Kernels& kernels();

}  // namespace oddpoint::ransac
