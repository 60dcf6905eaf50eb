// Compiles every kernel for the level whose namespace includes this file.

#include "core/simd/math.h"
// Kernels, which build on the functions above.
#include "core/abod/angle_kernels.h"
#include "core/abod/feature_kernels.h"
#include "core/column_kernels.h"
#include "core/neighbors/distance_kernels.h"
#include "core/parzen/density_kernels.h"
#include "core/parzen/grid_kernels.h"
#include "core/ransac/mixture_kernels.h"
#include "core/ransac/residual_kernels.h"

extern const Kernels kTable;
// NOLINTNEXTLINE(misc-definitions-in-headers): each level has its own, in its own namespace
const Kernels kTable = {kName,
                        rescale,
                        subtract_column,
                        dot,
                        largest_magnitude,
                        find_range,
                        sort_lanes,
                        logarithms,
                        distances,
                        box_gaps,
                        count_within,
                        find_within,
                        angle_moments,
                        angle_pairs,
                        rbf_distances,
                        polynomial_distances,
                        profile_sum,
                        grid_positions,
                        grid_corners,
                        grid_spread,
                        grid_gather,
                        combine_lines,
                        residual_lanes,
                        ladder_merits,
                        band_merits,
                        mixture_sums,
                        mark_band,
                        absorb_rows};
