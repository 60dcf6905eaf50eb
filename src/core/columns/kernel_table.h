// Included once per instruction level.

#include "core/columns/column_kernels.h"

constexpr Kernels kTable = {rescale,    subtract_column, dot,           largest_magnitude,
                            find_range, to_bins,         sort_lanes,    logarithms,
                            asinh_each, combine_lines,   add_radial_key};
