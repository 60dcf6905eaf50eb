#include "core/neighbors/kernels.h"

#define ODDPOINT_OWNER neighbors
#define ODDPOINT_TABLE "core/neighbors/kernel_table.h"
#include "core/simd/each_level.h"
