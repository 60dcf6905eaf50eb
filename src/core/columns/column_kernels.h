// Passes over plain runs of numbers. Included once per instruction level.

ODDPOINT_TARGET inline void rescale(const double* values, Index count, double origin, double factor,
                                    double* out) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) store(out + i, (load(values + i) - origin) * factor);
  for (; i < count; ++i) out[i] = (values[i] - origin) * factor;
}

// out -= (values - origin) * factor
ODDPOINT_TARGET inline void subtract_column(const double* values, Index count, double origin,
                                            double factor, double* out) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    store(out + i, load(out + i) - (load(values + i) - origin) * factor);
  }
  for (; i < count; ++i) out[i] -= (values[i] - origin) * factor;
}

// The largest absolute value, or NaN if any value is missing or infinite.
ODDPOINT_TARGET inline double largest_magnitude(const double* values, Index count) {
  Vec largest[2] = {};
  Vec poison[2] = {};  // x * 0 is NaN unless x is finite
  for (Index i = 0; i < count; i += 2 * kLanes) {
    ODDPOINT_UNROLL
    for (Index half = 0; half < 2; ++half) {
      const Index first = i + half * kLanes;
      if (first >= count) break;
      const Vec x = load_some(values + first, count - first, 0);
      largest[half] = max(abs(x), largest[half]);
      poison[half] += x * 0.0;
    }
  }
  const Vec both = max(largest[0], largest[1]);
  double result = 0;
  for (Index lane = 0; lane < kLanes; ++lane) result = both[lane] > result ? both[lane] : result;
  return result + sum_lanes(poison[0] + poison[1]);
}

// Writes the least and the greatest of one or more values.
ODDPOINT_TARGET inline void find_range(const double* values, Index count, double* range) {
  Vec low = splat(values[0]);
  Vec high = low;
  for (Index i = 0; i < count; i += kLanes) {
    const Vec x = load_some(values + i, count - i, values[0]);
    low = min(low, x);
    high = max(high, x);
  }
  range[0] = range[1] = values[0];
  ODDPOINT_UNROLL
  for (Index lane = 0; lane < kLanes; ++lane) {
    range[0] = low[lane] < range[0] ? low[lane] : range[0];
    range[1] = high[lane] > range[1] ? high[lane] : range[1];
  }
}

// The whole part of each scaled value, kept from 0 to `last`. It writes whole vectors.
ODDPOINT_TARGET inline void to_bins(const double* values, Index count, double origin, double factor,
                                    double last, Row* bins) {
  using Wholes = std::int32_t __attribute__((vector_size(4 * kLanes)));
  for (Index i = 0; i < count; i += kLanes) {
    const Vec x = (load_some(values + i, count - i, 0) - origin) * factor;
    const Wholes wholes = __builtin_convertvector(min(max(x, Vec{}), splat(last)), Wholes);
    __builtin_memcpy(bins + i, &wholes, sizeof wholes);
  }
}

// Compares each of eight vectors with the one whose position differs by this bit mask.
template <Index... Masks>
ODDPOINT_INLINE void exchange(Vec (&x)[8]) {
  constexpr Index kMasks[] = {Masks...};
  ODDPOINT_UNROLL
  for (const Index mask : kMasks) {
    ODDPOINT_UNROLL
    for (Index i = 0; i < 8; ++i) {
      if (i > (i ^ mask)) continue;
      const Vec low = min(x[i], x[i ^ mask]);
      x[i ^ mask] = max(x[i], x[i ^ mask]);
      x[i] = low;
    }
  }
}

// Sorts kGroup interleaved sequences at once, by the steps of a bitonic network.
ODDPOINT_TARGET inline void sort_lanes(double* values, const SortStep* steps, Index count) {
  for (const SortStep* step = steps; step < steps + count; ++step) {
    for (double* lanes = values; lanes < values + kGroup; lanes += kLanes) {
      Vec x[8];
      ODDPOINT_UNROLL
      for (Index i = 0; i < 8; ++i) x[i] = load(lanes + step->offsets[i]);
      if (step->kind == SortStep::kSort) exchange<1, 3, 1>(x);
      if (step->kind == SortStep::kClean) {
        exchange<4>(x);
      } else {
        exchange<7>(x);
      }
      exchange<2, 1>(x);
      ODDPOINT_UNROLL
      for (Index i = 0; i < 8; ++i) store(lanes + step->offsets[i], x[i]);
    }
  }
}

// Replaces each value by log(value) + offset. NaN stays NaN.
ODDPOINT_TARGET inline void logarithms(double* values, Index count, double offset) {
  for (Index i = 0; i < count; i += kLanes) {
    const Vec x = load_some(values + i, count - i, 1);
    store_some(values + i, count - i, x > 0.0 ? log2(x) * (1 / kLog2E) + offset : x - kInfinity);
  }
}

// Replaces each value by its asinh(), to within 1e-15 or that share of it. NaN stays NaN.
ODDPOINT_TARGET inline void asinh_each(double* values, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    const Vec x = load_some(values + i, count - i, 0);
    const Vec size = min(abs(x), splat(1e150));
    const Vec result = log2(size + sqrt(size * size + 1.0)) * (1 / kLog2E);
    store_some(values + i, count - i, x > 0.0 ? result : x < 0.0 ? -result : x);
  }
}

// out[i] = sum over t of taps[t] * lines[t * stride + i].
ODDPOINT_TARGET inline void combine_lines(const double* lines, Index stride, const double* taps,
                                          Index tap_count, Index length, double* out) {
  // Eight sums keep the processor's two multipliers busy. A strip of a grid is one tile wide.
  constexpr Index kSums = kLanes < 8 ? 8 : 4;
  Index i = 0;
  for (; i + kSums * kLanes <= length; i += kSums * kLanes) {
    Vec total[kSums] = {};
    for (Index tap = 0; tap < tap_count; ++tap) {
      ODDPOINT_UNROLL
      for (Index v = 0; v < kSums; ++v) {
        total[v] += load(lines + tap * stride + i + v * kLanes) * taps[tap];
      }
    }
    ODDPOINT_UNROLL
    for (Index v = 0; v < kSums; ++v) store(out + i + v * kLanes, total[v]);
  }
  for (; i < length; i += kLanes) {
    Vec total{};
    for (Index tap = 0; tap < tap_count; ++tap)
      total += load_some(lines + tap * stride + i, length - i, 0) * taps[tap];
    store_some(out + i, length - i, total);
  }
}

// The scaled values, with 0 for a gap.
ODDPOINT_INLINE Vec load_scaled(const double* values, Index count, double origin, double factor) {
  const Vec x = (load_some(values, count, origin) - origin) * factor;
  return abs(x) >= 0.0 ? x : Vec{};
}

// Adds one column's part of each row's squared distance from the centre. The column's own lean and
// size break the ties between rows that mirror each other.
ODDPOINT_TARGET inline void add_radial_key(const double* values, Index count, double origin,
                                           double factor, double* keys) {
  Vec leans{};
  Vec sizes{};
  for (Index i = 0; i < count; i += kLanes) {
    const Vec near =
        min(max(load_scaled(values + i, count - i, origin, factor), splat(-1)), splat(1));
    leans += near;
    sizes += abs(near);
  }
  const double lean = sum_lanes(leans) / static_cast<double>(count);
  const double weight = 1 + sum_lanes(sizes) / static_cast<double>(count);
  for (Index i = 0; i < count; i += kLanes) {
    const Vec offset = load_scaled(values + i, count - i, origin, factor) - lean;
    // Nor may a gap tie with a value at the origin.
    const Vec gap = abs(load_some(values + i, count - i, 0)) >= 0.0 ? Vec{} : splat(1e-9);
    store_some(keys + i, count - i,
               load_some(keys + i, count - i, 0) + weight * (offset * offset + gap));
  }
}
