// Included once per instruction level.

#include "core/neighbors/distance_kernels.h"

constexpr Kernels kTable = {distances, box_gaps, find_within};
