#include "core/parzen/bandwidth.h"

#include <cmath>

#include "core/columns/order_statistics.h"
#include "core/columns/spread.h"
#include "core/neighbors/pairwise.h"

namespace oddpoint::parzen {

double typical_neighbor_distance(const ScaledView& points, double share, Runner& runner) {
  // These are enough for a median. In small data, fewer probes keep the fit quick.
  constexpr Index kSampledRows = 512;
  // The row next to a heap of copies may be an outlier, so it counts as this many spreads at most.
  constexpr double kNextRow = 2;
  const Rows rows = representative_rows(points, kSampledRows);
  const Index probes = std::min<Index>(rows.size(), points.rows() < 4000 ? 32 : 128);
  const Tiles sample(points, rows);
  Buffer reaches(probes);
  runner.run_ranges(
      probes, static_cast<double>(rows.size() * (20 + points.cols())), [&](Index begin, Index end) {
        Buffer distances(sample.padded_rows());
        for (Index probe = begin; probe < end; ++probe) {
          tile_distances(sample, distances.size(), sample,
                         (2 * probe + 1) * rows.size() / (2 * probes), 1, distances.data(), 0);
          const auto copies =
              static_cast<Index>(std::count(distances.data(), distances.data() + rows.size(), 0.0));
          if (copies == rows.size()) {
            reaches[probe] = 0;
            continue;
          }
          // Copies count towards the share, so ties shrink the distance only down to the next row.
          const auto rank = static_cast<Index>(std::ceil(share * static_cast<double>(rows.size())));
          const double reach = distances[positions_at_ranks(distances.data(), rows.size(),
                                                            {std::max(copies, rank)})[0]];
          reaches[probe] = copies > rank ? std::min(reach, kNextRow * kNextRow) : reach;
        }
      });
  return std::sqrt(median(reaches.data(), probes));
}

}  // namespace oddpoint::parzen
