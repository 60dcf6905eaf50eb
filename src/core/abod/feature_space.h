// The space in which angles are measured: the data's own, or that of a kernel.
#pragma once

#include "core/abod/kernels.h"

namespace oddpoint::abod {

// Of `count` rows from `first` on. `Points` is a ScaledView or Tiles.
template <class Points>
Buffer squared_norms(const Points& points, Index first, Index count) {
  Buffer norms(count, 0.0);
  for (Index col = 0; col < points.cols(); ++col) {
    for (Index i = 0; i < count; ++i) norms[i] += points(first + i, col) * points(first + i, col);
  }
  return norms;
}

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
