// Two doubles per vector: SSE2 on x86-64, NEON on ARM64. Included by each_level.h alone.

#define ODDPOINT_TARGET

constexpr Index kLanes = 2;
constexpr Index kRegisters = 16;

#include "core/simd/vector.h"

ODDPOINT_INLINE Vec sqrt(Vec x) {
#if defined(__SSE2__)
  return _mm_sqrt_pd(x);
#elif defined(__aarch64__)
  return vsqrtq_f64(x);
#else
  return Vec{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])};
#endif
}
ODDPOINT_INLINE Vec inverse_sqrt(Vec x) { return 1.0 / sqrt(x); }
ODDPOINT_INLINE Vec inverse_fourth_root(Vec x) { return inverse_sqrt(sqrt(x)); }
ODDPOINT_INLINE Vec min(Vec a, Vec b) { return a < b ? a : b; }
ODDPOINT_INLINE Vec max(Vec a, Vec b) { return a > b ? a : b; }
ODDPOINT_INLINE std::uint32_t lanes_at_most(Vec a, Vec b) {
  return (a[0] <= b[0] ? 1U : 0U) | (a[1] <= b[1] ? 2U : 0U);
}

#include "core/simd/math.h"
