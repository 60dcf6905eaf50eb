#include "core/screen/kernels.h"

#define ODDPOINT_OWNER screen
#define ODDPOINT_TABLE "core/screen/kernel_table.h"
#include "core/simd/each_level.h"
