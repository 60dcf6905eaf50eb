// Included once per instruction level.

#include "core/screen/margin_kernels.h"

constexpr Kernels kTable = {raise_to_scores, unstretch};
