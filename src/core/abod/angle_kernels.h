// The inner sums of ABOD; moments.h and gram.h give their formulas. Included once per
// instruction level.

// The terms of a row paired with itself. z is 2 <m, e> + |e|^2, or for cosines just |e|^2.
template <Variant Kind>
ODDPOINT_INLINE void add_self(Vec root_weight, Vec z, Vec (&sums)[4]) {
  const Vec weight = root_weight * root_weight;
  const Vec weighted_z = weight * z;
  sums[0] += weight * weight;
  sums[1] += weight * weighted_z;
  sums[2] += weighted_z * weighted_z;
  if constexpr (Kind == Variant::kCosine) sums[3] += weighted_z * z;
}

// Writes t = sqrt(w) (u - m, 1) for a chunk of rows, as `dim + 1` vectors per group of lanes, and
// adds to the sums over single rows. Three short loops overlap in the processor better than one
// long chain of dependent operations would.
template <Variant Kind, bool Centred>
ODDPOINT_TARGET void write_directions(const MomentJob& job, Index first, Index rows,
                                      Vec (&self)[4]) {
  const Index dim = job.dim;
  const Index step = (dim + 1) * kLanes;
  const double* const query = job.query;
  const double* const centre = job.centre;
  const double* const tiles = job.tiles + first * dim;
  const double* const root_counts = job.root_counts + first;
  double* const scratch = job.scratch;
  const double unit = job.unit;
  const Vec root_unit = sqrt(splat(unit));
  Vec factors[kMomentChunk / kLanes];  // r^2 at first, then the factor that turns B - A into u
  Vec sums[4] = {};

  for (Index row = 0; row < rows; row += kPackRows) {
    const double* tile = tiles + (row - row % kTileRows) * dim + row % kTileRows;
    Vec square[kPack] = {};
    for (Index at = 0; at < dim * kTileRows; at += kTileRows) {
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v) {
        const Vec gap = load(tile + at + v * kLanes) - query[at];
        square[v] += gap * gap;
      }
    }
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) factors[row / kLanes + v] = square[v];
  }

  for (Index pack = 0; pack < rows / kLanes; pack += kPack) {
    ODDPOINT_UNROLL
    for (Index group = pack; group < pack + kPack; ++group) {
      // Rows equal to the query get no weight.
      const auto apart = factors[group] > kSamePoint;
      const Vec square = apart ? factors[group] : splat(1);
      Vec root_weight = apart ? load(root_counts + group * kLanes) : Vec{};
      Vec inverse;
      if constexpr (Kind == Variant::kKriegel) {
        const Vec root = inverse_fourth_root(square);
        root_weight *= Centred ? root * root_unit : root;
        inverse = root * root;
      } else {
        inverse = inverse_sqrt(square);
      }
      store(scratch + group * step + dim * kLanes, root_weight);
      const Vec stretch = Kind == Variant::kCosine ? inverse
                          : Centred                ? inverse * (inverse * unit)
                                                   : inverse * inverse;
      factors[group] = Centred ? stretch : stretch * root_weight;
      if constexpr (!Centred)
        add_self<Kind>(root_weight, Kind == Variant::kCosine ? splat(1) : stretch, sums);
    }
  }

  for (Index row = 0; row < rows; row += kPackRows) {
    const double* tile = tiles + (row - row % kTileRows) * dim + row % kTileRows;
    double* out = scratch + row / kLanes * step;
    Vec factor[kPack];
    ODDPOINT_UNROLL
    for (Index v = 0; v < kPack; ++v) factor[v] = factors[row / kLanes + v];
    Vec z[kPack] = {};
    for (Index col = 0; col < dim; ++col) {
      const Vec origin = splat(query[col * kTileRows]);
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v) {
        Vec e = (load(tile + col * kTileRows + v * kLanes) - origin) * factor[v];
        if constexpr (Centred) {
          const Vec root_weight = load(out + v * step + dim * kLanes);
          e = root_weight > 0.0 ? e - centre[col] : Vec{};
          z[v] += e * (Kind == Variant::kCosine ? e : e + 2 * centre[col]);
          e *= root_weight;
        }
        store(out + v * step + col * kLanes, e);
      }
    }
    if constexpr (Centred) {
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v)
        add_self<Kind>(load(out + v * step + dim * kLanes), z[v], sums);
    }
  }
  ODDPOINT_UNROLL
  for (Index i = 0; i < 4; ++i) self[i] += sums[i];
}

constexpr Index kMomentBlock = kRegisters == 32 ? 4 : 3;

struct MomentBlock {
  const double* directions;
  Index step;
  Index groups;
  double* totals;  // one vector per entry of the lower triangle
  Index top;
  Index left;
};

// One register block of the matrix product t' t.
template <Index Height, bool Diagonal>
ODDPOINT_TARGET void add_outer_products(const MomentBlock& block) {
  constexpr Index kWidth = Diagonal ? Height : kMomentBlock;
  Vec total[Height][kWidth] = {};
  const double* down = block.directions + block.top * kLanes;
  const double* across = block.directions + block.left * kLanes;
  for (Index group = 0; group < block.groups; ++group, down += block.step, across += block.step) {
    Vec right[kWidth];
    ODDPOINT_UNROLL
    for (Index j = 0; j < kWidth; ++j) right[j] = load(across + j * kLanes);
    ODDPOINT_UNROLL
    for (Index i = 0; i < Height; ++i) {
      const Vec left = Diagonal ? right[i] : load(down + i * kLanes);
      ODDPOINT_UNROLL
      for (Index j = 0; j < kWidth; ++j) {
        if (!Diagonal || j <= i) total[i][j] += left * right[j];
      }
    }
  }
  ODDPOINT_UNROLL
  for (Index i = 0; i < Height; ++i) {
    double* out = block.totals + (triangle_size(block.top + i) + block.left) * kLanes;
    ODDPOINT_UNROLL
    for (Index j = 0; j < kWidth; ++j) {
      if (!Diagonal || j <= i) store(out + j * kLanes, load(out + j * kLanes) + total[i][j]);
    }
  }
}

template <Index Height>
ODDPOINT_TARGET void add_block_row(MomentBlock block, Index height) {
  if constexpr (Height > 1) {
    if (height < Height) return add_block_row<Height - 1>(block, height);
  }
  for (block.left = 0; block.left < block.top; block.left += kMomentBlock) {
    add_outer_products<Height, false>(block);
  }
  add_outer_products<Height, true>(block);
}

template <Variant Kind>
ODDPOINT_TARGET void angle_moments_of(const MomentJob& job) {
  const Index side = job.dim + 1;
  double* totals = job.scratch + side * kMomentChunk;
  for (Index i = 0; i < triangle_size(side); ++i) store(totals + i * kLanes, Vec{});
  Vec self[4] = {};

  for (Index first = 0; first < job.rows; first += kMomentChunk) {
    const Index rows = job.rows - first < kMomentChunk ? job.rows - first : kMomentChunk;
    if (job.centre == nullptr) {
      write_directions<Kind, false>(job, first, rows, self);
    } else {
      write_directions<Kind, true>(job, first, rows, self);
    }
    for (Index top = 0; top < side; top += kMomentBlock) {
      add_block_row<kMomentBlock>({job.scratch, side * kLanes, rows / kLanes, totals, top, 0},
                                  side - top);
    }
  }
  for (Index i = 0; i < triangle_size(side); ++i) {
    job.moments[i] += sum_lanes(load(totals + i * kLanes));
  }
  for (Index i = 0; i < 4; ++i) job.self[i] += sum_lanes(self[i]);
}

ODDPOINT_TARGET inline void angle_moments(const MomentJob& job) {
  switch (job.variant) {
    case Variant::kKriegel:
      return angle_moments_of<Variant::kKriegel>(job);
    case Variant::kUnweighted:
      return angle_moments_of<Variant::kUnweighted>(job);
    case Variant::kCosine:
      return angle_moments_of<Variant::kCosine>(job);
  }
}

// Pairs (b, c) for `Count` rows b from `first` on, and the rows c from `begin` to `end`.
template <Index Count>
ODDPOINT_INLINE void add_pairs(const PairTerms* terms, Index lane, MatrixView distances,
                               Index first, Index begin, Index end, Vec (&totals)[2]) {
  Vec to_b[Count];
  Vec sums[Count] = {};
  Vec squares[Count] = {};
  ODDPOINT_UNROLL
  for (Index i = 0; i < Count; ++i) to_b[i] = load(&terms[first + i].distance[lane]);
  const double* between = distances.values + first * distances.rows;
  for (Index c = begin; c < end; ++c) {
    const Vec gain = load(&terms[c].gain[lane]);
    const Vec gain_distance = load(&terms[c].gain_distance[lane]);
    const Vec root_weight = load(&terms[c].root_weight[lane]);
    ODDPOINT_UNROLL
    for (Index i = 0; i < Count; ++i) {
      const Vec value = gain * (to_b[i] - between[i * distances.rows + c]) + gain_distance;
      sums[i] += root_weight * value;
      squares[i] += value * value;
    }
  }
  ODDPOINT_UNROLL
  for (Index i = 0; i < Count; ++i) {
    const Vec gain = load(&terms[first + i].gain[lane]);
    totals[0] += gain * load(&terms[first + i].root_weight[lane]) * sums[i];
    totals[1] += gain * gain * squares[i];
  }
}

// For kGroup queries, the weighted sums of 2 <u_b, u_c> and of its square over pairs c < b.
ODDPOINT_TARGET inline void angle_pairs(const PairTerms* terms, MatrixView distances, double* sums,
                                        double* squares) {
  constexpr Index kBlock = kRegisters == 32 ? 7 : 3;
  const Index rows = distances.cols;
  for (Index lane = 0; lane < kGroup; lane += kLanes) {
    Vec totals[2] = {};
    Index b = 0;
    for (; b + kBlock <= rows; b += kBlock) {
      add_pairs<kBlock>(terms, lane, distances, b, 0, b, totals);
      for (Index i = 1; i < kBlock; ++i)
        add_pairs<1>(terms, lane, distances, b + i, b, b + i, totals);
    }
    for (; b < rows; ++b) add_pairs<1>(terms, lane, distances, b, 0, b, totals);
    store(sums + lane, totals[0]);
    store(squares + lane, totals[1]);
  }
}
