#include "core/distributions.h"

#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "core/matrix.h"

namespace oddpoint {

// Newton's method on the log of the tail against the log of t, which is a concave function.
double t_quantile(double chance, double freedom) {
  freedom = std::min(freedom, 1e4);  // beyond that, t is normal to four digits
  const double log_peak = Eigen::numext::lgamma((freedom + 1) / 2) -
                          Eigen::numext::lgamma(freedom / 2) - std::log(freedom * kPi) / 2;
  double t = 3;
  for (double step = 1; std::abs(step) > 1e-6; t *= std::exp(step)) {
    const double x = freedom / (freedom + t * t);
    const double tail = Eigen::numext::betainc(freedom / 2, 0.5, x);
    const double density = std::exp(log_peak + (freedom + 1) / 2 * std::log(x));
    step = std::log(tail / chance) * tail / (2 * density * t);
  }
  return t;
}

}  // namespace oddpoint
