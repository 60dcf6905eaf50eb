// Included once per instruction level.

#include "core/parzen/density_kernels.h"
#include "core/parzen/grid_kernels.h"

constexpr Kernels kTable = {profile_sum, grid_positions, grid_corners,
                            grid_spread, grid_gather,    combine_lines};
