// The inner sums of the Parzen estimate. Included once per instruction level.

// The even and the odd powers go side by side, which halves the wait for each step.
ODDPOINT_INLINE void apply_series(Vec (&x)[kPack], const ProfileJob& job) {
  Vec squares[kPack];
  Vec even[kPack] = {};
  Vec odd[kPack] = {};
  ODDPOINT_UNROLL
  for (Index v = 0; v < kPack; ++v) {
    x[v] = 2.0 * sqrt(min(x[v], splat(1))) - 1.0;
    squares[v] = x[v] * x[v];
    odd[v] = splat(job.series[kSeriesTerms - 1]);
    even[v] = splat(job.series[kSeriesTerms - 2]);
  }
  ODDPOINT_UNROLL
  for (Index term = kSeriesTerms - 2; term > 0; term -= 2) {
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) {
      odd[v] = odd[v] * squares[v] + job.series[term - 1];
      even[v] = even[v] * squares[v] + job.series[term - 2];
    }
  }
  ODDPOINT_UNROLL
  for (Index v = 0; v < kPack; ++v) x[v] = even[v] + x[v] * odd[v];
}

template <Profile Shape, bool Coarse>
ODDPOINT_INLINE void apply_compact(Vec (&x)[kPack], const ProfileJob& job) {
  Vec u2[kPack];
  ODDPOINT_UNROLL
  for (Index v = 0; v < kPack; ++v) u2[v] = x[v] *= job.inverse_square_width;
  if constexpr (Shape == Profile::kCosine && Coarse) polynomial(kCosineCoarse, x);
  if constexpr (Shape == Profile::kCosine && !Coarse) polynomial(kCosineFine, x);
  if constexpr (Shape == Profile::kSeries) apply_series(x, job);
  ODDPOINT_UNROLL
  for (Index v = 0; v < kPack; ++v) {
    const Vec cap = 1.0 - u2[v];
    if constexpr (Shape == Profile::kUniform) x[v] = splat(1);
    if constexpr (Shape == Profile::kTriangular) x[v] = 1.0 - sqrt(u2[v]);
    if constexpr (Shape == Profile::kEpanechnikov) x[v] = cap;
    if constexpr (Shape == Profile::kBiweight) x[v] = cap * cap;
    if constexpr (Shape == Profile::kTriweight) x[v] = cap * cap * cap;
    if constexpr (Shape == Profile::kCosine) x[v] -= x[v] * u2[v];
    x[v] = u2[v] < kEdge ? x[v] : Vec{};
  }
}

// Turns squared distances into kernel values.
template <Profile Shape, bool Coarse>
ODDPOINT_INLINE void apply_profile(Vec (&x)[kPack], const ProfileJob& job) {
  if constexpr (Shape == Profile::kGaussian) {
    const double slope = 0.5 * kLog2E * job.inverse_square_width;
    ODDPOINT_UNROLL
    for (Vec& lanes : x) lanes = (job.base - lanes) * slope;
    exp2<Coarse>(x);
  } else if constexpr (Shape == Profile::kExponential) {
    const Vec slope = kLog2E * sqrt(splat(job.inverse_square_width));
    const Vec start = sqrt(splat(job.base));
    ODDPOINT_UNROLL
    for (Vec& lanes : x) lanes = (start - sqrt(lanes)) * slope;
    exp2<Coarse>(x);
  } else {
    apply_compact<Shape, Coarse>(x, job);
  }
}

// Multiplies the Gaussian terms from this row on by their factors; see Folding.
template <bool Coarse>
ODDPOINT_INLINE void fold(Vec (&x)[kPack], const ProfileJob& job, Index row) {
  const Folding& folding = job.folding;
  const double* strip = folding.tiles + (row - row % kTileRows) * folding.dim + row % kTileRows;
  const Mirror* mirror = folding.mirrors;
  for (const Mirror* end = mirror + folding.count; mirror < end;) {
    const Index col = mirror->col;
    const double own = folding.query[col * kTileRows];
    Vec factor[kPack] = {};
    for (; mirror < end && mirror->col == col; ++mirror) {
      const double image = mirror->shift + mirror->sign * own;
      const double slope = (image - own) * kLog2E * job.inverse_square_width;
      Vec height[kPack];
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v)
        height[v] = (load(strip + col * kTileRows + v * kLanes) - (image + own) / 2) * slope;
      const Vec highest = max(max(height[0], height[1]), max(height[2], height[3]));
      if (lanes_at_most(splat(folding.least), highest) == 0) continue;
      exp2<Coarse>(height);
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v) factor[v] += height[v];
    }
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) x[v] += x[v] * factor[v];
  }
}

template <Profile Shape, bool Coarse = false, bool Folded = false>
ODDPOINT_TARGET double profile_sum_of(const ProfileJob& given) {
  // No store can change a copy, so its fields stay in registers.
  const ProfileJob job = given;
  Vec total[kPack] = {};
  for (Index row = 0; row < job.rows; row += kPackRows) {
    Vec x[kPack];
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) x[v] = load(job.distances + row + v * kLanes);
    apply_profile<Shape, Coarse>(x, job);
    if constexpr (Folded) fold<Coarse>(x, job, row);
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) {
      total[v] += x[v] * load(job.weights + row + v * kLanes);
    }
    if (job.row_sums == nullptr) continue;
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) {
      double* sums = job.row_sums + row + v * kLanes;
      store(sums, load(sums) + x[v] * job.query_weight);
    }
  }
  return sum_lanes((total[0] + total[1]) + (total[2] + total[3]));
}

template <Profile Shape, bool Folded = false>
ODDPOINT_INLINE double coarse_or_fine(const ProfileJob& job) {
  return job.coarse ? profile_sum_of<Shape, true, Folded>(job)
                    : profile_sum_of<Shape, false, Folded>(job);
}

// The weighted sum of the kernel over a run of squared distances.
ODDPOINT_TARGET inline double profile_sum(const ProfileJob& job) {
  switch (job.profile) {
    case Profile::kGaussian:
      return job.folding.count > 0 ? coarse_or_fine<Profile::kGaussian, true>(job)
                                   : coarse_or_fine<Profile::kGaussian>(job);
    case Profile::kExponential:
      return coarse_or_fine<Profile::kExponential>(job);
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
      return coarse_or_fine<Profile::kCosine>(job);
    case Profile::kSeries:
      break;
  }
  return profile_sum_of<Profile::kSeries>(job);
}
