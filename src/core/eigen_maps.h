// Eigen's view of our matrices. Eigen must stay out of the instruction levels' files: they would
// share its weak symbols, and a narrow processor could be handed wide code.
#pragma once

#include <Eigen/Core>

#include "core/matrix.h"

namespace oddpoint {

inline Eigen::Index signed_size(Index size) { return static_cast<Eigen::Index>(size); }

inline Eigen::Map<Eigen::MatrixXd> map(Matrix& matrix) {
  return {matrix.column(0), signed_size(matrix.rows()), signed_size(matrix.cols())};
}

inline Eigen::Map<const Eigen::MatrixXd> map(MatrixView matrix) {
  return {matrix.values, signed_size(matrix.rows), signed_size(matrix.cols)};
}

}  // namespace oddpoint
