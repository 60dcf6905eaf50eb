// Eight doubles per vector. Included by each_level.h alone.

#define ODDPOINT_TARGET __attribute__((target("avx512f,avx512dq,fma")))

constexpr Index kLanes = 8;
constexpr Index kRegisters = 32;

#include "core/simd/vector.h"

// The unmasked intrinsics trip -Wuninitialized in GCC 12's own header.
constexpr __mmask8 kAllLanes = 0xff;

ODDPOINT_INLINE Vec sqrt(Vec x) { return _mm512_maskz_sqrt_pd(kAllLanes, x); }
// A 14-bit estimate, then four terms of the series for (1 - e)^(-1/2).
ODDPOINT_INLINE Vec inverse_sqrt(Vec x) {
  const Vec guess = _mm512_maskz_rsqrt14_pd(kAllLanes, x);
  const Vec e = 1.0 - (x * guess) * guess;
  return guess + (guess * e) * (0.5 + e * (0.375 + e * 0.3125));
}
// The same for (1 - e)^(-1/4).
ODDPOINT_INLINE Vec inverse_fourth_root(Vec x) {
  const Vec root = x * _mm512_maskz_rsqrt14_pd(kAllLanes, x);
  const Vec guess = _mm512_maskz_rsqrt14_pd(kAllLanes, root);
  const Vec square = guess * guess;
  const Vec e = 1.0 - (x * square) * square;
  return guess + (guess * e) * ((0.25 + e * 0.15625) + (e * e) * (0.1171875 + e * 0.09521484375));
}
#define ODDPOINT_HAS_LOOKUP
// Picks by the low four bits of each index.
ODDPOINT_INLINE Vec lookup(const double (&table)[16], Bits index) {
  return _mm512_permutex2var_pd(load(table), reinterpret_cast<__m512i>(index), load(table + 8));
}
ODDPOINT_INLINE Vec min(Vec a, Vec b) { return _mm512_maskz_min_pd(kAllLanes, a, b); }
ODDPOINT_INLINE Vec max(Vec a, Vec b) { return _mm512_maskz_max_pd(kAllLanes, a, b); }
ODDPOINT_INLINE std::uint32_t lanes_at_most(Vec a, Vec b) {
  return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
}

#include "core/simd/math.h"
