// The family of a generalised linear model: its link, and how the variance follows the mean.
#pragma once

#include "core/matrix.h"

namespace oddpoint::ransac {

struct Family {
  enum class Link { kLog, kPower, kLogit, kProbit, kCloglog, kCauchit };
  enum class Variance { kConstant, kMean, kSquare, kCube, kBinomial, kNegativeBinomial };

  Link link = Link::kLog;
  double power = 1;  // of a power link: 1 is the identity, and -1 the inverse
  Variance variance = Variance::kMean;
  double theta = 0;        // of the negative binomial
  double least_scale = 0;  // counts vary at least as much as their family says; 0 for amounts
  bool is_binary = false;  // every response is 0 or 1
};

// One step of iteratively reweighted least squares (IRLS), for `count` rows.
struct WorkingRows {
  Index count;
  const double* observed;
  const double* linear_predictors;  // with any offset
  double* residuals;                // deviance residuals; NaN where the mean is impossible
  double* steps;                    // from the linear predictor to the working response
  double* weights;                  // the working weights
};

}  // namespace oddpoint::ransac
