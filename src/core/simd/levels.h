// The instruction levels, of which the processor picks one at run time.
#pragma once

#include "core/matrix.h"

#ifdef __x86_64__
#define ODDPOINT_WIDE_LEVELS
#endif

namespace oddpoint::simd {

// The widest level's doubles per vector. Kernels that give each lane its own job take this many.
constexpr Index kGroup = 8;

enum class Level { kBaseline, kAvx2, kAvx512 };

const char* name_of(Level level);

// The levels that this processor can run, narrowest first. The last is the default.
std::vector<Level> available_levels();

Level current_level();

// For tests and benchmarks. Not safe while a Runner is at work.
void use_level(Level level);

}  // namespace oddpoint::simd
