#include "core/neighbors/kd_tree.h"

#include "core/columns/kernels.h"
#include "core/columns/order_statistics.h"

namespace oddpoint {
namespace {

// Boxes exclude less as dimensions are added, so larger leaves save more than they cost.
Index leaf_rows(Index dim) { return dim <= 3 ? 64 : dim <= 16 ? 128 : 256; }

constexpr Index kQueriesWorthSorting = 128;

template <class T>
void permute(T* values, const Rows& order, T* scratch) {
  for (Index i = 0; i < order.size(); ++i) scratch[i] = values[order[i]];
  std::copy_n(scratch, order.size(), values);
}

}  // namespace

KdTree::KdTree(const ScaledView& points, Rows rows, Index queries, Runner& runner)
    : rows_(std::move(rows)) {
  const Index dim = points.cols();
  Index leaves = 1;
  while (queries >= kQueriesWorthSorting && leaves * leaf_rows(dim) < size()) leaves *= 2;
  nodes_.resize(2 * leaves - 1);
  nodes_[0] = {0, round_up(size(), kTileRows)};

  if (leaves > 1) {
    boxes_.resize(nodes_.size() * 2 * dim);
    Matrix coordinates(size(), dim);
    for (Index col = 0; col < dim; ++col) {
      for (Index i = 0; i < size(); ++i) coordinates(i, col) = points(rows_[i], col);
    }
    for (Index width = 1; width <= leaves; width *= 2) {
      const double cycles =
          static_cast<double>(size() * (20 + 4 * dim)) / static_cast<double>(width);
      runner.run_ranges(width, cycles, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) split(width - 1 + i, coordinates);
      });
    }
  }
  tiles_ = Tiles(points, rows_);
}

// Finds a node's box, then halves its tiles across the box's longest side.
void KdTree::split(Index id, Matrix& coordinates) {
  const Index dim = coordinates.cols();
  const auto [begin, end] = nodes_[id];
  const Index count = std::min(end, size()) - begin;
  double* box = &boxes_[id * 2 * dim];
  Index longest = 0;
  for (Index col = 0; col < dim; ++col) {
    columns::kernels().find_range(coordinates.column(col) + begin, count, &box[2 * col]);
    if (box[2 * col + 1] - box[2 * col] > box[2 * longest + 1] - box[2 * longest]) longest = col;
  }
  if (is_leaf(id)) return;

  const Index half = (end - begin) / kTileRows / 2 * kTileRows;
  nodes_[2 * id + 1] = {begin, begin + half};
  nodes_[2 * id + 2] = {begin + half, end};

  // Rows below the cut go left and rows above it right; rows on it fill whichever has room.
  const double* keys = coordinates.column(longest) + begin;
  const double cut = keys[positions_at_ranks(keys, count, {half})[0]];
  Index room = half;
  for (Index i = 0; i < count; ++i) room -= keys[i] < cut ? 1 : 0;
  Rows order(count);
  Index left = 0;
  Index right = half;
  for (Row i = 0; i < count; ++i) {
    Index goes_left = keys[i] < cut ? 1 : 0;
    if (room > 0 && keys[i] == cut) {
      goes_left = 1;
      --room;
    }
    order[right + (left - right) * goes_left] = i;
    left += goes_left;
    right += 1 - goes_left;
  }

  Buffer values(count);
  for (Index col = 0; col < dim; ++col)
    permute(coordinates.column(col) + begin, order, values.data());
  permute(&rows_[begin], order, Rows(count).data());
}

}  // namespace oddpoint
