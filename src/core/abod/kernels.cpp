#include "core/abod/kernels.h"

#define ODDPOINT_OWNER abod
#define ODDPOINT_TABLE "core/abod/kernel_table.h"
#include "core/simd/each_level.h"
