// The likelihood of noise on a background of outliers. Included once per instruction level.

// Where a vector of rows lies in the noise and in the background.
struct Bells {
  Vec z;          // scales from the noise's mode
  Vec away;       // widths from the background's centre
  Vec narrowing;  // of uneven noise
  Vec pull;       // how much of its square a residual keeps in the M step
  Vec noise;      // the height of each curve, which is 1 at its peak
  Vec background;
};

// Flexible noise may be skewed, heavy-tailed or uneven.
template <bool Flexible>
ODDPOINT_INLINE void find_bells(const MixtureRows& rows, const NoiseShape& shape,
                                const Background& cloud, Index first, Index end, Bells* out) {
  constexpr double kFar = 1e15;  // scales away; its powers must stay finite
  const Vec inverse_left = splat(1 / shape.left);
  const Vec inverse_right = splat(1 / shape.right);
  const double inverse_width = 1 / cloud.width;
  const double freedom = shape.tail_freedom;
  for (Index row = first; row < end; row += kLanes, ++out) {
    Vec x = load(rows.residuals + row);
    if constexpr (Flexible) {
      out->pull = out->narrowing = splat(1);
      if (shape.growth > 0)
        x *= out->narrowing = 1.0 / (1.0 + shape.growth * load(rows.positions + row));
    }
    const Vec inverse = x < shape.mode ? inverse_left : inverse_right;
    const Vec z = out->z = max(min((x - shape.mode) * inverse, splat(kFar)), splat(-kFar));
    const Vec away = out->away = (load(rows.reference + row) - cloud.centre) * inverse_width;
    Vec bell[2] = {z * z * (-0.5 * kLog2E), away * away * (-0.5 * kLog2E)};
    exp2<true>(bell);
    if (Flexible && freedom < kInfinity) {
      const Vec base = freedom / (freedom + z * z);
      bell[0] = base;
      for (int power = 1; 2 * power < freedom; ++power) bell[0] *= base;
      out->pull = base * (1 + 1 / freedom);
    }
    out->noise = bell[0];
    out->background = bell[1];
  }
}

// The sum of counts times log2(density) over a run of rows. Most counts are 0 or 1, and then one
// logarithm of the product will do. Its powers of two are kept apart, so that it cannot underflow.
ODDPOINT_INLINE Vec sum_logs(const double* counts, const Vec* densities, Index size) {
  constexpr std::uint32_t kEveryLane = (1U << kLanes) - 1;
  const Bits one = bits_of(splat(1));
  Vec total{};
  Vec product = splat(1);
  for (Index row = 0; row < size; row += kLanes, ++densities) {
    const Vec count = load(counts + row);
    if (lanes_at_most(abs(count * count - count), Vec{}) != kEveryLane) {
      total += count * log2(*densities);
      continue;
    }
    const Bits bits = bits_of(count > 0.0 ? *densities : splat(1));
    total += to_double(bits >> 52U) - 1023.0;
    product *= from_bits((bits << 12U >> 12U) | one);
  }
  return total + log2(product);
}

// The E step of the mixture in mixture.h. It takes a run of rows through three short loops, since
// the processor can overlap the steps of those, and not of one long one.
template <bool Flexible>
ODDPOINT_INLINE MixtureSums sum_mixture(const MixtureRows rows, const NoiseShape shape,
                                        const Background cloud, double noise_peak,
                                        double lone_density) {
  constexpr Index kRun = 256;
  const double scale = (shape.left + shape.right) / 2;
  const double background_peak = scale / cloud.width * 0.3989422804014327;  // 1 / sqrt(2 pi)
  const double least_density = scale * lone_density;
  Bells bells[kRun / kLanes];
  Vec densities[kRun / kLanes];
  Vec total[MixtureSums::kCount] = {};
  for (Index first = 0; first < rows.count; first += kRun) {
    const Index end = first + kRun < rows.count ? first + kRun : rows.count;
    find_bells<Flexible>(rows, shape, cloud, first, end, bells);
    for (Index row = first, i = 0; row < end; row += kLanes, ++i) {
      const Bells& at = bells[i];
      const Vec remote = load(rows.remote + row);
      const Vec rate = cloud.rate + remote * (cloud.remote_rate - cloud.rate);
      const Vec noise = (Flexible ? at.noise * at.narrowing : at.noise) * (1.0 - rate) * noise_peak;
      const Vec background = at.background * rate * background_peak;
      densities[i] = noise + background + least_density;
      const Vec evidence = load(rows.evidence + row);
      const Vec inverse_density = 1.0 / densities[i];
      const Vec inlier_chance = noise * inverse_density;
      const Vec inlier = evidence * inlier_chance;
      store(rows.inlier_chances + row, inlier_chance);

      total[MixtureSums::kInliers] += inlier;
      const Vec outlier = evidence * background * inverse_density;
      total[MixtureSums::kBackgroundRows] += outlier;
      total[MixtureSums::kRemoteOutliers] += outlier * remote;
      total[MixtureSums::kBackgroundSum] += outlier * at.away;
      total[MixtureSums::kBackgroundSquares] += outlier * at.away * at.away;
      const Vec pulled = Flexible ? inlier * at.pull : inlier;
      const Vec z = at.z;
      total[MixtureSums::kSquares] += pulled * z * z;
      if (Flexible && shape.is_skewed) {
        const Vec left = z < 0.0 ? pulled : Vec{};
        total[MixtureSums::kLeftSquares] += left * z * z;
        total[MixtureSums::kSum] += pulled * z;
        total[MixtureSums::kLeftSum] += left * z;
        total[MixtureSums::kWeight] += pulled;
        total[MixtureSums::kLeftWeight] += left;
      }
      if (Flexible && shape.growth > 0) {
        const Vec slope = load(rows.positions + row) * at.narrowing;
        const Vec mode = z < 0.0 ? splat(shape.mode / shape.left) : splat(shape.mode / shape.right);
        const Vec stretch = pulled * z * (z + mode) - inlier;
        total[MixtureSums::kPrecision] += inlier * at.narrowing * at.narrowing;
        total[MixtureSums::kStretch] += stretch;
        total[MixtureSums::kStretchSlope] += stretch * slope;
        total[MixtureSums::kSlope] += inlier * slope;
        total[MixtureSums::kSlopeSquares] += inlier * slope * slope;
      }
    }
    total[MixtureSums::kLog2Likelihood] += sum_logs(rows.evidence + first, densities, end - first);
  }
  MixtureSums sums{};
  ODDPOINT_UNROLL
  for (Index i = 0; i < MixtureSums::kCount; ++i) sums.values[i] = sum_lanes(total[i]);
  return sums;
}

ODDPOINT_TARGET inline MixtureSums mixture_sums(const MixtureRows& rows, const NoiseShape& shape,
                                                const Background& cloud, double noise_peak,
                                                double lone_density) {
  const bool is_flexible = shape.is_skewed || shape.growth > 0 || shape.tail_freedom < kInfinity;
  return is_flexible ? sum_mixture<true>(rows, shape, cloud, noise_peak, lone_density)
                     : sum_mixture<false>(rows, shape, cloud, noise_peak, lone_density);
}
