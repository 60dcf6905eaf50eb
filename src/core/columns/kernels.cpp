#include "core/columns/kernels.h"

#define ODDPOINT_OWNER columns
#define ODDPOINT_TABLE "core/columns/kernel_table.h"
#include "core/simd/each_level.h"
