// Would a bend in the trend explain the rows that a straight fit leaves out?
#pragma once

#include "core/ransac/consensus.h"
#include "core/ransac/design.h"

namespace oddpoint::ransac {

// Root mean squares of residuals.
struct Miss {
  double before;  // of the outliers
  double after;   // the best bend: of the outliers or the inliers, whichever it suits less
};

// Fits the residuals of these `rows` by a cubic curve in each predictor in turn. The outliers are
// those that are no members of the fit. Leverage points do not shape the curve, or it would bend to
// reach them.
Miss miss_of_bend(const Design& predictors, const Consensus& fit, const Marks& rows);

}  // namespace oddpoint::ransac
