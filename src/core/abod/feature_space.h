// The space in which angles are measured: the data's own, or that of a kernel.
#pragma once

#include "core/abod/kernels.h"

namespace oddpoint::abod {

struct FeatureSpace {
  enum class Kernel { kLinear, kPolynomial, kRbf };

  Kernel kernel = Kernel::kLinear;
  int degree = 2;
  double gamma = 1;

  bool is_linear() const { return kernel == Kernel::kLinear; }
  bool is_polynomial() const { return kernel == Kernel::kPolynomial; }

  // Turns squared distances from a point into those between the points' images. The squared
  // norms matter only to the polynomial kernel.
  void map(double* distances, Index count, double norm, const double* norms) const {
    if (kernel == Kernel::kRbf) kernels().rbf_distances(distances, count, gamma);
    if (is_polynomial()) kernels().polynomial_distances(distances, count, degree, norm, norms);
  }
};

}  // namespace oddpoint::abod
