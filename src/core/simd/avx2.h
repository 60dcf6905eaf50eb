// Four doubles per vector. Included by each_level.h alone.

#define ODDPOINT_TARGET __attribute__((target("avx2,fma")))

constexpr Index kLanes = 4;
constexpr Index kRegisters = 16;

#include "core/simd/vector.h"

ODDPOINT_INLINE Vec sqrt(Vec x) { return _mm256_sqrt_pd(x); }
ODDPOINT_INLINE Vec inverse_sqrt(Vec x) { return 1.0 / sqrt(x); }
ODDPOINT_INLINE Vec inverse_fourth_root(Vec x) { return inverse_sqrt(sqrt(x)); }
ODDPOINT_INLINE Vec min(Vec a, Vec b) { return _mm256_min_pd(a, b); }
ODDPOINT_INLINE Vec max(Vec a, Vec b) { return _mm256_max_pd(a, b); }
ODDPOINT_INLINE std::uint32_t lanes_at_most(Vec a, Vec b) {
  return static_cast<std::uint32_t>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ)));
}

#include "core/simd/math.h"
