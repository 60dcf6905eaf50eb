// Spreading points onto a grid, blurring it, and reading it. Included once per instruction level.

// For positions from 0 to 2^51.
ODDPOINT_INLINE Vec round_down(Vec x) {
  const Vec nearest = (x + 0x1p52) - 0x1p52;
  return nearest > x ? nearest - 1.0 : nearest;
}

// One axis of a tile: (values - origin) * factor - low, kept between 0 and `last`.
ODDPOINT_TARGET inline void grid_positions(const double* values, double origin, double factor,
                                           double low, double last, double* out) {
  ODDPOINT_UNROLL
  for (Index i = 0; i < kTileRows; i += kLanes) {
    __builtin_prefetch(values + i + 8 * kTileRows);
    store(out + i, min(max((load(values + i) - origin) * factor - low, Vec{}), splat(last)));
  }
}

// The node at the whole part of each position in a tile.
ODDPOINT_TARGET inline void grid_corners(Index dim, const Index* strides, const double* tile,
                                         Index* corners) {
  Vec total[kTileRows / kLanes] = {};
  for (Index axis = 0; axis < dim; ++axis) {
    const auto stride = static_cast<double>(strides[axis]);
    ODDPOINT_UNROLL
    for (Index v = 0; v < kTileRows / kLanes; ++v)
      total[v] += round_down(load(tile + axis * kTileRows + v * kLanes)) * stride;
  }
  ODDPOINT_UNROLL
  for (Index v = 0; v < kTileRows / kLanes; ++v) {
    const Bits whole = bits_of(total[v] + 0x1p52) - bits_of(splat(0x1p52));
    ODDPOINT_UNROLL
    for (Index lane = 0; lane < kLanes; ++lane) corners[v * kLanes + lane] = whole[lane];
  }
}

// The windows of a tile of points, each starting at its corner. A point at an offset t from its
// window's first node gives node j the weight 2^(-s (j - t)^2).
struct TileWindows {
  Index across;  // nodes along the first axis, which is contiguous
  Index down;
  Index deep;
  Index corners[kTileRows];
  alignas(64) double first[kTileRows * kMaxWindow];      // point by point
  alignas(64) double others[2][kMaxWindow * kTileRows];  // node by node

  template <bool Coarse>
  ODDPOINT_INLINE void fill_first(const double* offsets, double sharpness) {
    const Index length = across;
    for (Index node = 0; node < length; node += kLanes) {
      const Vec nodes = lane_numbers() + static_cast<double>(node);
      for (Index point = 0; point < kTileRows; point += kPack) {
        Vec x[kPack];
        ODDPOINT_UNROLL
        for (Index i = 0; i < kPack; ++i) {
          const Vec gap = nodes - offsets[point + i];
          x[i] = gap * (gap * -sharpness);
        }
        exp2<Coarse>(x);
        ODDPOINT_UNROLL
        for (Index i = 0; i < kPack; ++i) store(&first[(point + i) * length + node], x[i]);
      }
    }
  }

  // From node to node the weights change by a ratio that itself changes by a constant.
  ODDPOINT_INLINE static void fill_other(const double* offsets, double sharpness, Index width,
                                         double* out) {
    Vec decay[1] = {splat(-2 * sharpness)};
    exp2<false>(decay);
    for (Index point = 0; point < kTileRows; point += kPackRows) {
      Vec weight[kPack];
      Vec ratio[kPack];
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v) {
        const Vec offset = load(offsets + point + v * kLanes);
        weight[v] = offset * (offset * -sharpness);
        ratio[v] = offset * (2 * sharpness) - sharpness;
      }
      exp2<false>(weight);
      exp2<false>(ratio);
      for (Index node = 0; node < width; ++node) {
        ODDPOINT_UNROLL
        for (Index v = 0; v < kPack; ++v) {
          store(out + node * kTileRows + point + v * kLanes, weight[v]);
          weight[v] *= ratio[v];
          ratio[v] *= decay[0];
        }
      }
    }
  }

  ODDPOINT_TARGET void fill(const GridWindow& window, const double* tile) {
    across = round_up(window.width, kGroup);
    down = window.dim > 1 ? window.width : 1;
    deep = window.dim > 2 ? window.width : 1;
    grid_corners(window.dim, window.stride.data(), tile, corners);
    const double middle = 0.5 * static_cast<double>(window.width) - 1;
    for (Index axis = 0; axis < 3; ++axis) {
      alignas(64) double offsets[kTileRows];
      ODDPOINT_UNROLL
      for (Index i = 0; i < kTileRows; i += kLanes) {
        const Vec position = load(tile + axis * kTileRows + i);
        store(offsets + i, position - round_down(position) + middle);
        if (axis >= window.dim) store(others[axis - 1] + i, splat(1));
      }
      if (axis == 0 && window.coarse) fill_first<true>(offsets, window.sharpness);
      if (axis == 0 && !window.coarse) fill_first<false>(offsets, window.sharpness);
      if (axis > 0 && axis < window.dim)
        fill_other(offsets, window.sharpness, window.width, others[axis - 1]);
    }
  }
};

// Visits each point's window, a vector across and `Down` lines at a time. Spreading adds the
// window, times the point's value, to the grid; gathering reads the grid into the values.
template <Index Down, class Node, class Value>
ODDPOINT_INLINE void visit_windows(const TileWindows& windows, const GridWindow& window,
                                   Index count, Node* grid, Value* values) {
  constexpr bool kGather = std::is_const_v<Node>;
  const Index across = windows.across;
  const Index down = windows.down;
  const Index deep = windows.deep;
  const Index line_stride = window.stride[1];
  const Index layer_stride = window.stride[2];
  for (Index point = 0; point < count; ++point) {
    Vec total{};
    for (Index k = 0; k < deep; ++k) {
      double layer_weight = windows.others[1][k * kTileRows + point];
      if constexpr (!kGather) layer_weight *= values[point];
      for (Index i = 0; i < across; i += kLanes) {
        const Vec first = load(&windows.first[point * across + i]) * layer_weight;
        Node* line = grid + windows.corners[point] + k * layer_stride + i;
        Vec column[2] = {};
        for (Index block = 0; block < down; block += Down) {
          ODDPOINT_UNROLL
          for (Index j = 0; j < Down; ++j, line += line_stride) {
            const double second = windows.others[0][(block + j) * kTileRows + point];
            if constexpr (kGather) {
              column[j % 2] += load(line) * second;
            } else {
              store(line, load(line) + first * second);
            }
          }
        }
        total += (column[0] + column[1]) * first;
      }
    }
    if constexpr (kGather) values[point] = sum_lanes(total);
  }
}

template <class Node, class Value>
ODDPOINT_TARGET void visit_tile(const GridWindow& window, const double* tile, Index count,
                                Node* grid, Value* values) {
  TileWindows windows;
  windows.fill(window, tile);
  if (windows.down == 1) return visit_windows<1>(windows, window, count, grid, values);
  if (windows.down % 8 == 0) return visit_windows<8>(windows, window, count, grid, values);
  visit_windows<2>(windows, window, count, grid, values);
}

ODDPOINT_TARGET inline void grid_spread(const GridWindow& window, const double* tile,
                                        const double* weights, Index count, double* grid) {
  visit_tile(window, tile, count, grid, weights);
}

ODDPOINT_TARGET inline void grid_gather(const GridWindow& window, const double* tile, Index count,
                                        const double* grid, double* out) {
  visit_tile(window, tile, count, grid, out);
}
