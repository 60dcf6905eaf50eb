// Included once per instruction level.

#include "core/ransac/family_kernels.h"
#include "core/ransac/mixture_kernels.h"
#include "core/ransac/residual_kernels.h"
#include "core/ransac/shape_kernels.h"

constexpr Kernels kTable = {residual_lanes,  halving_merits, band_merits,
                            mixture_sums,    mark_band,      absorb_rows,
                            shape_distances, shape_products, working_values};
