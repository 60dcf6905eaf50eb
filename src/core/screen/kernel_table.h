// Included once per instruction level.

#include "core/screen/margin_kernels.h"

constexpr Kernels kTable = {to_scores, raise_to_scores, unstretch};
