// Residuals, the scoring of trials, and least squares. Included once per instruction level.

// Residuals of kGroup trials, one per lane. Each column of `table` is a data row, its response
// last, and the table holds whole packs of them.
ODDPOINT_TARGET inline void residual_lanes(MatrixView table, Index rows, const double* coefficients,
                                           double* out) {
  const Index terms = table.rows - 1;
  for (Index row = 0; row < rows; row += kPack) {
    const double* x = table.column(row);
    for (Index lane = 0; lane < kGroup; lane += kLanes) {
      Vec residual[kPack];
      ODDPOINT_UNROLL
      for (Index i = 0; i < kPack; ++i) residual[i] = splat(x[i * table.rows + terms]);
      for (Index term = 0; term < terms; ++term) {
        const Vec coefficient = load(coefficients + term * kGroup + lane);
        ODDPOINT_UNROLL
        for (Index i = 0; i < kPack; ++i) {
          residual[i] -= coefficient * x[i * table.rows + term];
        }
      }
      ODDPOINT_UNROLL
      for (Index i = 0; i < kPack; ++i) {
        store(out + (row + i) * kGroup + lane, residual[i]);
      }
    }
  }
}

// Counts each trial's residuals below top, top / 2, top / 4 and so on, all in one pass. A
// residual's exponent picks one of sixteen 4-bit counters packed in its lane. `top` is a power of
// two. Each count is lowered by a fraction that breaks ties in favour of smaller residuals.
ODDPOINT_TARGET inline void halving_merits(const double* residuals, Index rows, double top,
                                           double* merits) {
  constexpr Index kCounterLimit = 15;
  const Vec ceiling = splat(top);
  const Vec floor = splat(top / (1U << kThresholdLevels));
  const Bits top_exponent = bits_of(ceiling) >> 52U;
  const Bits one = Bits{} + 1;
  for (Index lane = 0; lane < kGroup; lane += kLanes) {
    Bits wide[4] = {};  // the same counters with 16 bits each
    Vec cost{};
    for (Index first = 0; first < rows; first += kCounterLimit) {
      const Index end = first + kCounterLimit < rows ? first + kCounterLimit : rows;
      Bits narrow{};
      for (Index row = first; row < end; ++row) {
        const Vec size = min(abs(load(residuals + row * kGroup + lane)), ceiling);
        cost += size;
        narrow += one << ((top_exponent - (bits_of(max(size, floor)) >> 52U)) << 2U);
      }
      ODDPOINT_UNROLL
      for (Index i = 0; i < 4; ++i) {
        wide[i] += (narrow >> (4 * i)) & 0x000f000f000f000fULL;
      }
    }
    Vec merit = cost * (-1 / (top * static_cast<double>(rows + 1)));
    ODDPOINT_UNROLL
    for (Index bin = kThresholdLevels; bin > 0; --bin) {
      merit += to_double((wide[bin % 4] >> (bin / 4 * 16)) & 0xffffU);
      store(merits + (bin - 1) * kGroup + lane, merit);
    }
  }
}

// The weight of each trial's rows within the threshold, less a sliver that breaks ties in favour
// of smaller residuals.
ODDPOINT_TARGET inline void band_merits(const double* residuals, const double* weights, Index rows,
                                        double threshold, double* merits) {
  const double sliver = 1 / (threshold * static_cast<double>(rows + 1));
  for (Index lane = 0; lane < kGroup; lane += kLanes) {
    Vec merit{};
    for (Index row = 0; row < rows; ++row) {
      const Vec size = abs(load(residuals + row * kGroup + lane));
      merit += size <= threshold ? (1.0 - size * sliver) * weights[row] : Vec{};
    }
    store(merits + lane, merit);
  }
}

// Sets a bit for each residual within the threshold.
ODDPOINT_TARGET inline void mark_band(const double* residuals, Index rows, double threshold,
                                      std::uint32_t* marks) {
  for (Index first = 0; first < rows; first += kTileRows) {
    std::uint32_t within = 0;
    ODDPOINT_UNROLL
    for (Index at = 0; at < kTileRows; at += kLanes) {
      if (first + at >= rows) break;
      const Vec x = load_some(residuals + first + at, rows - first - at, kNaN);
      within |= lanes_at_most(abs(x), splat(threshold)) << at;
    }
    marks[first / kTileRows] = within;
  }
}

// Above 0 in the lanes whose rows, from `row` on, are marked.
ODDPOINT_INLINE Vec marked_lanes(const std::uint32_t* marks, Index row) {
  Bits lane_bit{};
  ODDPOINT_UNROLL
  for (Index lane = 0; lane < kLanes; ++lane) lane_bit[lane] = 1ULL << lane;
  return to_double(lane_bit & (marks[row / kTileRows] >> row % kTileRows));
}

// Folds the marked rows of a block into the triangle R of a QR factorisation, by Householder
// reflections. `rows` is a multiple of kTileRows; the block is overwritten.
ODDPOINT_TARGET inline void absorb_rows(double* triangle, Index cols, double* block, Index stride,
                                        Index rows, const double* root_weights,
                                        const std::uint32_t* marks) {
  for (Index row = 0; row < rows; row += kLanes) {
    const auto keep = marked_lanes(marks, row) > 0.0;
    const Vec factor = root_weights == nullptr ? splat(1) : load(root_weights + row);
    for (double* x = block + row; x < block + cols * stride; x += stride) {
      store(x, keep ? load(x) * factor : Vec{});
    }
  }

  for (Index j = 0; j < cols; ++j) {
    const double* pivot = block + j * stride;
    const double below = dot(pivot, pivot, rows);
    if (below < 1e-290) continue;
    const double top = triangle[j * cols + j];
    const double norm = sqrt(splat(top * top + below))[0];
    const double diagonal = top > 0 ? -norm : norm;
    const double head = top - diagonal;  // the reflector is (head, pivot)
    const double scale = 1 / (diagonal * head);
    triangle[j * cols + j] = diagonal;
    for (Index k = j + 1; k < cols; ++k) {
      double* column = block + k * stride;
      const double step = (head * triangle[k * cols + j] + dot(pivot, column, rows)) * scale;
      triangle[k * cols + j] += step * head;
      for (Index row = 0; row < rows; row += kPackRows) {
        ODDPOINT_UNROLL
        for (Index at = row; at < row + kPackRows; at += kLanes) {
          store(column + at, load(column + at) + load(pivot + at) * step);
        }
      }
    }
  }
}
