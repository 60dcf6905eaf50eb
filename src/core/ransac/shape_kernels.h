// Distances from shapes, and the sums that refit them. Included once per instruction level.

// The offsets of some points from the shape's anchor. Returns their squared length.
template <Index Cols>
ODDPOINT_INLINE Vec offsets_from(const Figure& figure, MatrixView points, Index row,
                                 Vec (&offsets)[Cols]) {
  Vec square{};
  ODDPOINT_UNROLL
  for (Index col = 0; col < Cols; ++col) {
    offsets[col] = load_some(points.column(col) + row, points.rows - row, 0) - figure.anchor[col];
    square += offsets[col] * offsets[col];
  }
  return square;
}

template <Index Cols>
ODDPOINT_TARGET void distances_in(Form form, Figure figure, MatrixView points, Index rows,
                                  double* out) {
  for (Index row = 0; row < rows; row += kLanes) {
    Vec offsets[Cols];
    const Vec square = offsets_from(figure, points, row, offsets);
    Vec along{};
    ODDPOINT_UNROLL
    for (Index col = 0; col < Cols; ++col) along += offsets[col] * figure.axis[col];
    Vec distance = along;
    if (form == Form::kRound) distance = sqrt(square) - figure.radius;
    if (form == Form::kLineInSpace) {
      Vec across{};
      ODDPOINT_UNROLL
      for (Index col = 0; col < Cols; ++col) {
        const Vec part = offsets[col] - along * figure.axis[col];
        across += part * part;
      }
      distance = sqrt(across);
    }
    store_some(out + row, rows - row, distance);
  }
}

// The distances of the first `rows` points. Those from a line in space have no sign.
ODDPOINT_TARGET inline void shape_distances(Form form, const Figure& figure, MatrixView points,
                                            Index rows, double* out) {
  if (points.cols == 2) return distances_in<2>(form, figure, points, rows, out);
  distances_in<3>(form, figure, points, rows, out);
}

template <Index Cols>
ODDPOINT_TARGET void products_in(bool is_radial, Figure figure, MatrixView points,
                                 const std::uint32_t* marks, double* products) {
  constexpr Index kTerms = Cols + 2;
  Vec sums[kTerms][kTerms] = {};
  for (Index row = 0; row < points.rows; row += kLanes) {
    const auto keep = marked_lanes(marks, row) > 0.0;
    Vec offsets[Cols];
    Vec last = offsets_from(figure, points, row, offsets);
    Vec stretch = splat(1);
    if (is_radial) {
      const Vec length = sqrt(last);
      stretch = length > 0.0 ? 1.0 / length : Vec{};
      last = length - figure.radius;
    }
    Vec terms[kTerms];
    ODDPOINT_UNROLL
    for (Index col = 0; col < Cols; ++col) terms[col] = keep ? offsets[col] * stretch : Vec{};
    terms[Cols] = keep ? splat(1) : Vec{};
    terms[Cols + 1] = keep ? last : Vec{};
    ODDPOINT_UNROLL
    for (Index i = 0; i < kTerms; ++i) {
      ODDPOINT_UNROLL
      for (Index j = 0; j <= i; ++j) sums[i][j] += terms[i] * terms[j];
    }
  }
  for (Index i = 0; i < kTerms; ++i) {
    for (Index j = 0; j <= i; ++j)
      products[i * kTerms + j] = products[j * kTerms + i] = sum_lanes(sums[i][j]);
  }
}

// The cross products, over the marked points, of their offsets from the anchor, 1, and the offset's
// squared length. Radial terms are the offset's direction, 1, and the distance from the sphere.
ODDPOINT_TARGET inline void shape_products(bool is_radial, const Figure& figure, MatrixView points,
                                           const std::uint32_t* marks, double* products) {
  if (points.cols == 2) return products_in<2>(is_radial, figure, points, marks, products);
  products_in<3>(is_radial, figure, points, marks, products);
}
