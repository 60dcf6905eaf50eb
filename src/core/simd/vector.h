// The vector type of one instruction level. Included inside that level's namespace, after kLanes
// and ODDPOINT_TARGET are set, so it includes nothing itself.

#define ODDPOINT_INLINE ODDPOINT_TARGET inline __attribute__((always_inline))
// R builds at -O2, which leaves small loops rolled and their arrays out of registers.
#define ODDPOINT_UNROLL _Pragma("GCC unroll 16")

using Vec = double __attribute__((vector_size(8 * kLanes)));
using Bits = std::uint64_t __attribute__((vector_size(8 * kLanes)));

// Vectors that a kernel works on side by side, to hide the latency of each.
constexpr Index kPack = 4;
constexpr Index kPackRows = kPack * kLanes;

// Neither needs an aligned address.
ODDPOINT_INLINE Vec load(const double* source) {
  Vec x;
  __builtin_memcpy(&x, source, sizeof x);
  return x;
}
ODDPOINT_INLINE void store(double* target, Vec x) { __builtin_memcpy(target, &x, sizeof x); }
ODDPOINT_INLINE Vec splat(double x) { return x - Vec{}; }
ODDPOINT_INLINE Bits bits_of(Vec x) { return reinterpret_cast<Bits>(x); }
ODDPOINT_INLINE Vec from_bits(Bits x) { return reinterpret_cast<Vec>(x); }
ODDPOINT_INLINE Vec abs(Vec x) { return from_bits(bits_of(x) & 0x7fffffffffffffffULL); }
// For whole numbers below 2^52.
ODDPOINT_INLINE Vec to_double(Bits x) { return from_bits(x | bits_of(splat(0x1p52))) - 0x1p52; }

// The first `count` values, then `fill`.
ODDPOINT_INLINE Vec load_some(const double* source, Index count, double fill) {
  if (count >= kLanes) return load(source);
  Vec x = splat(fill);
  for (Index lane = 0; lane < count; ++lane) x[lane] = source[lane];
  return x;
}

ODDPOINT_INLINE void store_some(double* target, Index count, Vec x) {
  if (count >= kLanes) return store(target, x);
  for (Index lane = 0; lane < count; ++lane) target[lane] = x[lane];
}

ODDPOINT_INLINE double sum_lanes(Vec x) {
  double parts[kLanes];
  ODDPOINT_UNROLL
  for (Index i = 0; i < kLanes; ++i) parts[i] = x[i];
  ODDPOINT_UNROLL
  for (Index half = kLanes / 2; half > 0; half /= 2) {
    ODDPOINT_UNROLL
    for (Index i = 0; i < half; ++i) parts[i] += parts[i + half];
  }
  return parts[0];
}

ODDPOINT_INLINE double dot(const double* a, const double* b, Index count) {
  Vec total[kPack] = {};
  Index i = 0;
  for (; i + kPackRows <= count; i += kPackRows) {
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v)
      total[v] += load(a + i + v * kLanes) * load(b + i + v * kLanes);
  }
  for (; i + kLanes <= count; i += kLanes) total[0] += load(a + i) * load(b + i);
  double sum = sum_lanes((total[0] + total[1]) + (total[2] + total[3]));
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

ODDPOINT_INLINE Vec lane_numbers() {
  Vec x{};
  ODDPOINT_UNROLL
  for (Index lane = 0; lane < kLanes; ++lane) x[lane] = static_cast<double>(lane);
  return x;
}
