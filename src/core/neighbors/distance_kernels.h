// Squared distances under each metric. Included once per instruction level.
//
// They come from differences. Expanding |x - y|^2 into dot products would save one addition per
// coordinate, and lose the digits of close pairs.

struct Euclidean {
  ODDPOINT_INLINE Vec add(Vec total, Vec gap) const { return total + gap * gap; }
  ODDPOINT_INLINE Vec squared(Vec total) const { return total; }
};

struct Manhattan {
  ODDPOINT_INLINE Vec add(Vec total, Vec gap) const { return total + abs(gap); }
  ODDPOINT_INLINE Vec squared(Vec total) const { return total * total; }
};

struct Maximum {
  ODDPOINT_INLINE Vec add(Vec total, Vec gap) const { return max(total, abs(gap)); }
  ODDPOINT_INLINE Vec squared(Vec total) const { return total * total; }
};

struct Minkowski {
  double power;
  ODDPOINT_INLINE Vec add(Vec total, Vec gap) const { return total + pow(abs(gap), power); }
  ODDPOINT_INLINE Vec squared(Vec total) const { return pow(total, 2 / power); }
};

// Whole and half powers need no logarithm per coordinate.
template <bool Half>
struct PlainMinkowski : Minkowski {
  ODDPOINT_INLINE Vec add(Vec total, Vec gap) const {
    const Vec size = abs(gap);
    Vec product = Half ? sqrt(size) : splat(1);
    for (int factors = static_cast<int>(power); factors > 1; --factors) product *= size;
    return total + product * size;
  }
};

template <class Action>
ODDPOINT_INLINE auto with_metric(Metric metric, const Action& action) {
  const double power = metric.power;
  if (power == 2) return action(Euclidean{});
  if (power == 1) return action(Manhattan{});
  if (power == kInfinity) return action(Maximum{});
  if (power == static_cast<int>(power)) return action(PlainMinkowski<false>{{power}});
  if (2 * power == static_cast<int>(2 * power)) return action(PlainMinkowski<true>{{power}});
  return action(Minkowski{power});
}

// A block of queries against a strip of rows stays in registers while the coordinates stream by.
struct DistanceBlocks {
  static constexpr Index kStrip = kRegisters / 8;
  const DistanceJob& job;

  template <Index Queries, class Rule>
  ODDPOINT_INLINE void block(const Rule& rule, Index first) const {
    const Index end = job.dim * kTileRows;
    const Index stride = job.out_stride;
    const double* const tiles = job.tiles;
    double* const out = job.out + first * stride;
    const double* query[Queries];
    ODDPOINT_UNROLL
    for (Index q = 0; q < Queries; ++q) query[q] = job.queries[first + q];

    for (Index row = 0, rows = job.rows; row < rows; row += kStrip * kLanes) {
      const double* strip = tiles + row / kTileRows * end + row % kTileRows;
      Vec total[Queries][kStrip] = {};
      for (Index at = 0; at < end; at += kTileRows) {
        Vec x[kStrip];
        ODDPOINT_UNROLL
        for (Index v = 0; v < kStrip; ++v) x[v] = load(strip + at + v * kLanes);
        ODDPOINT_UNROLL
        for (Index q = 0; q < Queries; ++q) {
          const Vec coordinate = splat(query[q][at]);
          ODDPOINT_UNROLL
          for (Index v = 0; v < kStrip; ++v) {
            total[q][v] = rule.add(total[q][v], x[v] - coordinate);
          }
        }
      }
      ODDPOINT_UNROLL
      for (Index q = 0; q < Queries; ++q) {
        ODDPOINT_UNROLL
        for (Index v = 0; v < kStrip; ++v) {
          store(out + q * stride + row + v * kLanes, rule.squared(total[q][v]));
        }
      }
    }
  }

  template <class Rule>
  ODDPOINT_TARGET void operator()(const Rule& rule) const {
    Index first = 0;
    // The general powers are bound by their own arithmetic, and gain nothing from blocks.
    if constexpr (std::is_empty_v<Rule>) {
      for (; first + 4 <= job.query_count; first += 4) block<4>(rule, first);
    }
    for (; first < job.query_count; ++first) block<1>(rule, first);
  }
};

ODDPOINT_TARGET inline void distances(const DistanceJob& job) {
  with_metric(job.metric, DistanceBlocks{job});
}

struct BoxGaps {
  Index dim;
  const double* tile;
  const double* box;
  const double* reach;
  double* gaps;

  template <class Rule>
  ODDPOINT_TARGET std::uint32_t operator()(const Rule& rule) const {
    std::uint32_t within = 0;
    for (Index first = 0; first < kTileRows; first += kPackRows) {
      Vec total[kPack] = {};
      for (Index col = 0; col < dim; ++col) {
        const Vec low = splat(box[2 * col]);
        const Vec high = splat(box[2 * col + 1]);
        ODDPOINT_UNROLL
        for (Index v = 0; v < kPack; ++v) {
          const Vec x = load(tile + col * kTileRows + first + v * kLanes);
          total[v] = rule.add(total[v], x - min(max(x, low), high));
        }
      }
      ODDPOINT_UNROLL
      for (Index v = 0; v < kPack; ++v) {
        const Index at = first + v * kLanes;
        const Vec gap = rule.squared(total[v]);
        store(gaps + at, gap);
        within |= lanes_at_most(gap, load(reach + at)) << at;
      }
    }
    return within;
  }
};

// Squared distances from a tile's points to a box (low and high per coordinate). Returns a bit
// for each point that is within its own reach of the box.
ODDPOINT_TARGET inline std::uint32_t box_gaps(Metric metric, Index dim, const double* tile,
                                              const double* box, const double* reach,
                                              double* gaps) {
  return with_metric(metric, BoxGaps{dim, tile, box, reach, gaps});
}

// Lists the positions whose distance is at most `reach`, and returns how many there are.
ODDPOINT_TARGET inline Index find_within(const double* distances, Index rows, double reach,
                                         Row* found) {
  Index count = 0;
  for (Index first = 0; first < rows; first += kTileRows) {
    std::uint32_t within = 0;
    ODDPOINT_UNROLL
    for (Index at = 0; at < kTileRows; at += kLanes) {
      within |= lanes_at_most(load(distances + first + at), splat(reach)) << at;
    }
    for (; within != 0; within &= within - 1) {
      found[count++] = static_cast<Row>(first) + static_cast<Row>(__builtin_ctz(within));
    }
  }
  return count;
}
