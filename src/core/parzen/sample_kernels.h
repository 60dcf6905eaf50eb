// Gaussian sums over a sample, in single precision. A sample's own error is far above that, and
// each vector holds twice the pairs. Included once per instruction level.

using Floats = float __attribute__((vector_size(8 * kLanes)));
using FloatBits = std::uint32_t __attribute__((vector_size(8 * kLanes)));

ODDPOINT_INLINE Floats load_floats(const float* source) {
  Floats x;
  __builtin_memcpy(&x, source, sizeof x);
  return x;
}

// 2^-x for x from 0 up, within 1e-4 of its value. It levels off at 2^-120.
ODDPOINT_INLINE Floats halving(Floats x) {
  constexpr float kRounder = 0x1.8p23F;
  const Floats most = 120.0F - Floats{};
  const Floats bounded = x < most ? x : most;
  const Floats rounded = kRounder - bounded;
  const Floats rest = (kRounder - rounded) - bounded;
  const Floats value =
      ((0.05517167F * rest + 0.24261113F) * rest + 0.69326099F) * rest + 0.99992807F;
  return reinterpret_cast<Floats>(reinterpret_cast<FloatBits>(value) +
                                  (reinterpret_cast<FloatBits>(rounded) << 23U));
}

template <bool FromNearest>
ODDPOINT_INLINE void add_term(Floats square, const float* weights, Floats& total, Floats& nearest) {
  const auto apart = square > 0.0F;
  if constexpr (FromNearest) {
    // The sum so far moves to the scale of the nearest row so far.
    const Floats here = apart ? square : nearest;
    const Floats least = here < nearest ? here : nearest;
    total = least < nearest ? total * halving(nearest - least) : total;
    total += apart ? halving(here - least) * weights[0] : Floats{};
    nearest = least;
  } else {
    total += halving(square) * (apart ? weights[0] - Floats{} : weights[1] - Floats{});
  }
}

// The queries lie across the lanes, so no sum depends on which others are asked for.
template <bool FromNearest>
ODDPOINT_TARGET void sample_sums_of(const SampleJob& job) {
  constexpr Index kWidth = 2 * kLanes;
  const Index dim = job.dim;
  for (Index first = 0; first < kSampleQueries; first += kPack * kWidth) {
    Floats total[kPack] = {};
    Floats nearest[kPack];
    __builtin_memcpy(nearest, job.nearest + first, sizeof nearest);
    for (Index row = 0; row < job.rows; row += 2) {
      const float* one = job.sources + row * (dim + 2);
      const float* other = one + dim + 2;
      Floats square[2][kPack] = {};
      const float* query = job.queries + first;
      for (Index col = 0; col < dim; ++col, query += kSampleQueries) {
        ODDPOINT_UNROLL
        for (Index v = 0; v < kPack; ++v) {
          const Floats x = load_floats(query + v * kWidth);
          square[0][v] += (x - one[col]) * (x - one[col]);
          square[1][v] += (x - other[col]) * (x - other[col]);
        }
      }
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v) {
        add_term<FromNearest>(square[0][v], one + dim, total[v], nearest[v]);
        add_term<FromNearest>(square[1][v], other + dim, total[v], nearest[v]);
      }
    }
    __builtin_memcpy(job.sums + first, total, sizeof total);
    __builtin_memcpy(job.nearest + first, nearest, sizeof nearest);
  }
}

ODDPOINT_TARGET inline void sample_sums(const SampleJob& job, bool from_nearest) {
  return from_nearest ? sample_sums_of<true>(job) : sample_sums_of<false>(job);
}
