// Included once per instruction level.

#include "core/abod/angle_kernels.h"
#include "core/abod/feature_kernels.h"

constexpr Kernels kTable = {angle_moments, angle_pairs, rbf_distances, polynomial_distances};
