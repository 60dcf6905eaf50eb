#include "core/simd/levels.h"

namespace oddpoint::simd {
namespace {

Level& chosen_level() {
  static Level level = available_levels().back();
  return level;
}

}  // namespace

const char* name_of(Level level) {
  return level == Level::kAvx512 ? "avx512" : level == Level::kAvx2 ? "avx2" : "baseline";
}

std::vector<Level> available_levels() {
  std::vector<Level> levels{Level::kBaseline};
#ifdef ODDPOINT_WIDE_LEVELS
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    levels.push_back(Level::kAvx2);
// Before version 12.2, macOS can corrupt the mask registers of AVX-512.
#ifndef __APPLE__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
    levels.push_back(Level::kAvx512);
#endif
#endif
  return levels;
}

Level current_level() { return chosen_level(); }

void use_level(Level level) { chosen_level() = level; }

}  // namespace oddpoint::simd
