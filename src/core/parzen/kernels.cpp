#include "core/parzen/kernels.h"

#define ODDPOINT_OWNER parzen
#define ODDPOINT_TABLE "core/parzen/kernel_table.h"
#include "core/simd/each_level.h"
