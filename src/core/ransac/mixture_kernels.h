// The likelihood of noise on a background of outliers. Included once per instruction level.

// The E step of the mixture in mixture.h. Flexible noise may be skewed, heavy-tailed or uneven.
template <bool Flexible>
ODDPOINT_INLINE MixtureSums sum_mixture(const MixtureRows& rows, const NoiseShape& shape,
                                        const Background& cloud, double noise_peak,
                                        double lone_density) {
  constexpr double kFar = 1e15;  // scales away; its powers must stay finite
  const double inverse_left = 1 / shape.left;
  const double inverse_right = 1 / shape.right;
  const double inverse_width = 1 / cloud.width;
  const double freedom = shape.tail_freedom;
  const double scale = (shape.left + shape.right) / 2;
  const double background_peak = scale * inverse_width * 0.3989422804014327;  // 1 / sqrt(2 pi)
  const double least_density = scale * lone_density;
  Vec total[MixtureSums::kCount] = {};
  for (Index row = 0; row < rows.count; row += kLanes) {
    Vec x = load(rows.residuals + row);
    Vec narrowing = splat(1);
    Vec position{};
    if (Flexible && shape.growth > 0) {
      position = load(rows.positions + row);
      narrowing = 1.0 / (1.0 + shape.growth * position);
      x *= narrowing;
    }
    const auto is_left = x < shape.mode;
    const Vec inverse = is_left ? splat(inverse_left) : splat(inverse_right);
    const Vec z = max(min((x - shape.mode) * inverse, splat(kFar)), splat(-kFar));
    const Vec away = (load(rows.reference + row) - cloud.centre) * inverse_width;
    const Vec remote = load(rows.remote + row);

    Vec bell[2] = {z * z * (-0.5 * kLog2E), away * away * (-0.5 * kLog2E)};
    exp2<true>(bell);
    Vec pull = splat(1);  // how much of its square a residual keeps in the M step
    if (Flexible && freedom < kInfinity) {
      const Vec base = freedom / (freedom + z * z);
      bell[0] = base;
      for (int power = 1; 2 * power < freedom; ++power) bell[0] *= base;
      pull = base * (1 + 1 / freedom);
    }
    const Vec rate = cloud.rate + remote * (cloud.remote_rate - cloud.rate);
    const Vec noise = bell[0] * narrowing * (1.0 - rate) * noise_peak;
    const Vec background = bell[1] * rate * background_peak;
    const Vec density = noise + background + least_density;
    const Vec evidence = load(rows.evidence + row);
    const Vec inverse_density = 1.0 / density;
    const Vec inlier_chance = noise * inverse_density;
    const Vec inlier = evidence * inlier_chance;
    store(rows.inlier_chances + row, inlier_chance);

    total[MixtureSums::kLog2Likelihood] += evidence * log2(density);
    total[MixtureSums::kInliers] += inlier;
    const Vec outlier = evidence * background * inverse_density;
    total[MixtureSums::kBackgroundRows] += outlier;
    total[MixtureSums::kRemoteOutliers] += outlier * remote;
    total[MixtureSums::kBackgroundSum] += outlier * away;
    total[MixtureSums::kBackgroundSquares] += outlier * away * away;
    const Vec pulled = inlier * pull;
    total[MixtureSums::kSquares] += pulled * z * z;
    if constexpr (Flexible) {
      const Vec slope = position * narrowing;
      const Vec stretch = pulled * z * (z + shape.mode * inverse) - inlier;
      total[MixtureSums::kLeftSquares] += is_left ? pulled * z * z : Vec{};
      total[MixtureSums::kSum] += pulled * z;
      total[MixtureSums::kLeftSum] += is_left ? pulled * z : Vec{};
      total[MixtureSums::kWeight] += pulled;
      total[MixtureSums::kLeftWeight] += is_left ? pulled : Vec{};
      total[MixtureSums::kPrecision] += inlier * narrowing * narrowing;
      total[MixtureSums::kStretch] += stretch;
      total[MixtureSums::kStretchSlope] += stretch * slope;
      total[MixtureSums::kSlope] += inlier * slope;
      total[MixtureSums::kSlopeSquares] += inlier * slope * slope;
    }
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
