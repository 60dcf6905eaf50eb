// A curve that is not linear in its parameters, as a RANSAC model. A hypothesis is the parameters.
#pragma once

#include "core/ransac/search.h"

namespace oddpoint::ransac {

// Some rows, and the curve on them. Only the main thread may use it.
struct Curve {
  Index rows;
  const double* response;
  const double* weights;  // 1 for a typical row; null means all 1
  // Writes the curve's values, and then its gradient with a column for each parameter. If it
  // cannot, it writes nothing.
  std::function<void(const double* parameters, double* out)> evaluate;
};

struct CurveFit {
  Outcome outcome;
  // A rough first fit. Its values are the one predictor by which the noise can grow.
  Hypothesis pilot;
  std::vector<Column> columns;  // the origin and factor of that predictor
};

// Trials run on `sample`, which holds some or all of the rows of `all`. The outcome has no
// hypothesis if nothing could be fitted from any of the `starts`.
CurveFit fit_curve(const Curve& sample, const Curve& all, std::vector<Hypothesis> starts,
                   Index sample_size, Options options, Runner& runner);

}  // namespace oddpoint::ransac
