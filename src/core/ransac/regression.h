// RANSAC for a linear or generalised linear model: search a sample of the rows, then settle the fit
// on all of them.
#pragma once

#include "core/ransac/design.h"
#include "core/ransac/search.h"

namespace oddpoint::ransac {

// In the user's units throughout.
struct Regression {
  std::vector<double> coefficients;  // NaN where aliased
  Buffer residuals;
  Band band;
  std::optional<Mixture> mixture;
  Effort effort;
  Rows consensus;  // from the textbook algorithm alone: the rows that were refitted
  Index sample_size = 0;

  std::vector<Column> columns;  // with the origins and factors that were used

  // If asked for.
  Rows trial_samples;
  Buffer trial_coefficients;
  Buffer trial_inliers;
};

// `design` has origins 0 and factors 1, any intercept first, and weights above 0.
// A `sample_size` of 0 takes the design's rank. The result has no coefficients if that rank is 0.
Regression regress(Design design, Index sample_size, Options options, bool is_textbook,
                   bool keep_trials, Runner& runner);

}  // namespace oddpoint::ransac
