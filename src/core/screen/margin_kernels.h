// What a margin says about runs of values. Included once per instruction level.

ODDPOINT_INLINE Vec of_side(const Margin& margin, Vec value, double Side::*field) {
  return value < margin.median ? splat(margin.lower.*field) : splat(margin.upper.*field);
}

// How much wider the curve is at a value than at the median.
ODDPOINT_INLINE Vec widening(const Margin& margin, Vec value) {
  return 1.0 + of_side(margin, value, &Side::bend) * abs(value - margin.median);
}

// A value's squared normal score: that of the standard normal value that is as unlikely.
ODDPOINT_INLINE Vec squared_score(const Margin& margin, Vec value) {
  const Vec slope = of_side(margin, value, &Side::bend) * of_side(margin, value, &Side::scale);
  const Vec all = widening(margin, value);
  const Vec bent =
      min(all, 1.0 + of_side(margin, value, &Side::bend) * of_side(margin, value, &Side::reach));
  const Vec t = (log2(bent) * (1 / kLog2E) + (all - bent) / bent) / slope;
  // The scale is an estimate, so t follows Student's law. Wallace (1959) gives its normal score.
  const Vec freedom = of_side(margin, value, &Side::freedom);
  return freedom * (1 / kLog2E) * log2(1.0 + t * t / freedom);
}

// Replaces each value by its normal score. NaN stays NaN.
ODDPOINT_TARGET inline void to_scores(const Margin& margin, double* values, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    const Vec value = load_some(values + i, count - i, 0);
    const Vec size = sqrt(max(squared_score(margin, value), Vec{}));
    store_some(values + i, count - i,
               value < margin.median    ? -size
               : value >= margin.median ? size
                                        : value);
  }
}

// Raises `squares` to each value's squared normal score, and counts those that are not NaN in
// `cells`.
ODDPOINT_TARGET inline void raise_to_scores(const Margin& margin, const double* values, Index count,
                                            double* squares, double* cells) {
  for (Index i = 0; i < count; i += kLanes) {
    const Vec value = load_some(values + i, count - i, 0);
    const Vec square = squared_score(margin, value);
    const auto is_there = abs(value) >= 0.0;
    store_some(squares + i, count - i,
               max(load_some(squares + i, count - i, 0), is_there ? square : Vec{}));
    store_some(cells + i, count - i,
               load_some(cells + i, count - i, 0) + (is_there ? splat(1) : Vec{}));
  }
}

// In a long tail, errors grow with the values. So each residual is divided by how much wider the
// curve is between its value and the expected one.
ODDPOINT_TARGET inline void unstretch(const Margin& margin, const double* values,
                                      const double* expected, Index count, double* residuals) {
  for (Index i = 0; i < count; i += kLanes) {
    const Vec both = widening(margin, load_some(values + i, count - i, 0)) *
                     widening(margin, load_some(expected + i, count - i, 0));
    store_some(residuals + i, count - i,
               load_some(residuals + i, count - i, 0) * inverse_sqrt(both));
  }
}
