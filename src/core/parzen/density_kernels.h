// The inner sums of the Parzen estimate. Included once per instruction level.

// cos(pi u / 2) / (1 - u^2) by its series in u^2. The kernel then keeps its digits at the edge.
ODDPOINT_INLINE Vec cosine_over_cap(Vec u2) {
  constexpr double kSeries[] = {1.0,
                                -0.2337005501361698,
                                0.019968957764878184,
                                -0.0008945229984747742,
                                2.4737276364651982e-05,
                                -4.647660084086158e-07,
                                6.321469473201108e-09,
                                -6.513361059074081e-11,
                                5.260205590538664e-13};
  Vec series[1] = {u2};
  polynomial(kSeries, series);
  return series[0];
}

// Turns squared distances into kernel values.
template <Profile Shape, bool Coarse>
ODDPOINT_INLINE void apply_profile(Vec (&x)[kPack], double inverse_square_width, double base) {
  if constexpr (Shape == Profile::kGaussian) {
    const double slope = 0.5 * kLog2E * inverse_square_width;
    ODDPOINT_UNROLL
    for (Vec& lanes : x) lanes = (base - lanes) * slope;
    exp2<Coarse>(x);
  } else if constexpr (Shape == Profile::kExponential) {
    const Vec slope = kLog2E * sqrt(splat(inverse_square_width));
    const Vec start = sqrt(splat(base));
    ODDPOINT_UNROLL
    for (Vec& lanes : x) lanes = (start - sqrt(lanes)) * slope;
    exp2<Coarse>(x);
  } else {
    // A row exactly one bandwidth away is outside, whichever way its distance was rounded.
    constexpr double kEdge = 1 - 1e-13;
    ODDPOINT_UNROLL
    for (Vec& lanes : x) {
      const Vec u2 = lanes * inverse_square_width;
      const Vec cap = 1.0 - u2;
      Vec value = splat(1);
      if constexpr (Shape == Profile::kTriangular) value = 1.0 - sqrt(u2);
      if constexpr (Shape == Profile::kEpanechnikov) value = cap;
      if constexpr (Shape == Profile::kBiweight) value = cap * cap;
      if constexpr (Shape == Profile::kTriweight) value = cap * cap * cap;
      if constexpr (Shape == Profile::kCosine) value = cap * cosine_over_cap(u2);
      lanes = u2 < kEdge ? value : Vec{};
    }
  }
}

template <Profile Shape, bool Coarse = false>
ODDPOINT_TARGET double profile_sum_of(ProfileJob job) {
  Vec total[kPack] = {};
  for (Index row = 0; row < job.rows; row += kPackRows) {
    Vec x[kPack];
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) x[v] = load(job.distances + row + v * kLanes);
    apply_profile<Shape, Coarse>(x, job.inverse_square_width, job.base);
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) {
      total[v] += x[v] * load(job.weights + row + v * kLanes);
    }
    if (job.mirror == nullptr) continue;
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) {
      double* mirror = job.mirror + row + v * kLanes;
      store(mirror, load(mirror) + x[v] * job.mirror_weight);
    }
  }
  return sum_lanes((total[0] + total[1]) + (total[2] + total[3]));
}

// The weighted sum of the kernel over a run of squared distances.
ODDPOINT_TARGET inline double profile_sum(const ProfileJob& job) {
  switch (job.profile) {
    case Profile::kGaussian:
      return job.coarse ? profile_sum_of<Profile::kGaussian, true>(job)
                        : profile_sum_of<Profile::kGaussian>(job);
    case Profile::kExponential:
      return job.coarse ? profile_sum_of<Profile::kExponential, true>(job)
                        : profile_sum_of<Profile::kExponential>(job);
    case Profile::kUniform:
      return profile_sum_of<Profile::kUniform>(job);
    case Profile::kTriangular:
      return profile_sum_of<Profile::kTriangular>(job);
    case Profile::kEpanechnikov:
      return profile_sum_of<Profile::kEpanechnikov>(job);
    case Profile::kBiweight:
      return profile_sum_of<Profile::kBiweight>(job);
    case Profile::kTriweight:
      return profile_sum_of<Profile::kTriweight>(job);
    case Profile::kCosine:
      break;
  }
  return profile_sum_of<Profile::kCosine>(job);
}
