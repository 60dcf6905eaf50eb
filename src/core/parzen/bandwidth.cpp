#include "core/parzen/bandwidth.h"

#include <cmath>

#include "core/columns/order_statistics.h"
#include "core/columns/spread.h"
#include "core/neighbors/pairwise.h"

namespace oddpoint::parzen {

double typical_neighbor_distance(const ScaledView& points, double share, Runner& runner) {
  // These are enough for a median. In small data, fewer probes keep the fit quick.
  constexpr Index kSampledRows = 512;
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
          // Copies count towards the share, so ties shrink the distance only down to the next row.
          const Index rank = std::max(
              copies, static_cast<Index>(std::ceil(share * static_cast<double>(rows.size()))));
          reaches[probe] =
              copies == rows.size()
                  ? 0
                  : distances[positions_at_ranks(distances.data(), rows.size(), {rank})[0]];
        }
      });
  return std::sqrt(median(reaches.data(), probes));
}

}  // namespace oddpoint::parzen
