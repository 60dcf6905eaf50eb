// Included once per instruction level.

#include "core/parzen/density_kernels.h"
#include "core/parzen/grid_kernels.h"
#include "core/parzen/sample_kernels.h"

constexpr Kernels kTable = {profile_sum,  sample_sums, grid_positions,
                            grid_corners, grid_spread, grid_gather};
