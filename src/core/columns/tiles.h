// Points in the layout that the vector kernels read.
#pragma once

#include "core/matrix.h"

namespace oddpoint {

constexpr Index kTileRows = 32;

// Rows in groups of 32, each group a small column-major matrix. A kernel then finds one
// coordinate of many rows in one load, and all of a group's coordinates close together.
// The last group is filled up with copies of the last row.
class Tiles {
 public:
  Tiles() = default;
  Tiles(Index rows, Index dim) : values_(round_up(rows, kTileRows) * dim), rows_(rows), dim_(dim) {}
  explicit Tiles(const ScaledView& points) { assign(points); }
  Tiles(const ScaledView& points, const Rows& rows);

  Index rows() const { return rows_; }
  Index cols() const { return dim_; }
  Index padded_rows() const { return round_up(rows_, kTileRows); }

  // A row's first coordinate. The others follow at steps of kTileRows.
  const double* point(Index row) const { return values_.data() + offset(row); }
  double operator()(Index row, Index col) const { return point(row)[col * kTileRows]; }

  // Takes these points, in the memory already held where that is enough.
  void assign(const ScaledView& points);
  void set_point(Index row, const double* point);
  // Shrinks or grows to `rows`, keeping the leading rows.
  void resize(Index rows);
  void pad();

 private:
  Index offset(Index row) const { return (row - row % kTileRows) * dim_ + row % kTileRows; }

  Buffer values_;
  Index rows_ = 0;
  Index dim_ = 0;
};

}  // namespace oddpoint
