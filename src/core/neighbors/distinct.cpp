#include "core/neighbors/distinct.h"

#include <algorithm>

namespace oddpoint {
namespace {

struct Keyed {
  double key;
  Row row;
};

}  // namespace

// Sorts by the first column, then each run of ties by the next column, and so on.
DistinctRows::DistinctRows(const ScaledView& points, const Rows& rows) : group(points.rows()) {
  struct Run {
    Index begin;
    Index end;
    Index col;
  };
  std::vector<Keyed> order(rows.size());
  for (Index i = 0; i < rows.size(); ++i) order[i].row = rows[i];

  std::vector<Run> pending = {{0, order.size(), 0}};
  while (!pending.empty()) {
    const Run run = pending.back();
    pending.pop_back();
    if (run.end - run.begin == 1 || run.col == points.cols()) {
      for (Index i = run.begin; i < run.end; ++i) group[order[i].row] = static_cast<Row>(size());
      first.push_back(order[run.begin].row);
      copies.push_back(static_cast<Row>(run.end - run.begin));
      continue;
    }
    for (Index i = run.begin; i < run.end; ++i) order[i].key = points(order[i].row, run.col);
    std::sort(order.data() + run.begin, order.data() + run.end,
              [](const Keyed& a, const Keyed& b) { return a.key < b.key; });
    for (Index end = run.end, i = end - 1; end > run.begin; --i) {
      if (i > run.begin && order[i - 1].key == order[i].key) continue;
      pending.push_back({i, end, run.col + 1});
      end = i;
    }
  }
}

}  // namespace oddpoint
