// The noise around a fit, and the band of inliers that follows from it.
#pragma once

#include <cmath>

#include "core/ransac/consensus.h"
#include "core/ransac/factoriser.h"
#include "core/ransac/kernels.h"

namespace oddpoint::ransac {

// A linear function of the predictors that rises with the size of the residuals. It gives each row
// a position from 0, where the noise is narrowest, to 1, where it is widest.
struct SpreadTrend {
  Hypothesis coefficients;  // one per predictor; empty if there is no trend
  double shift = 0;
  double typical = 0;  // the median position

  // With zeros up to a whole tile.
  Buffer positions(const Model& model) const;
};

// Residuals count as `cap` at most, so that outliers do not make the trend.
SpreadTrend learn_spread_trend(const Projection& onto_predictors, const Consensus& fit, double cap);

struct Noise : NoiseShape {
  SpreadTrend trend;

  double scale() const { return (left + right) / 2; }
  double typical_stretch() const { return 1 + growth * trend.typical; }
  // Comparable between shapes: heavy tails get a smaller scale for the same rows.
  double typical_scale() const;
  // The density at the mode, times the scale.
  double peak() const;
  void multiply(double factor);

  // The band around the fit, for noise that was learnt from this many inliers.
  Band band(const Model& model, const Consensus& fit, double inliers, bool has_outliers) const;
  // Each row's stretch against a typical row's. Empty for even noise.
  Buffer widths(const Model& model) const;
};

}  // namespace oddpoint::ransac
