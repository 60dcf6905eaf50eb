#include "core/ransac/kernels.h"

#define ODDPOINT_OWNER ransac
#define ODDPOINT_TABLE "core/ransac/kernel_table.h"
#include "core/simd/each_level.h"
