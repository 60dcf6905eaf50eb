// Groups equal rows.
#pragma once

#include "core/matrix.h"

namespace oddpoint {

// Groups are numbered in an order that depends on their values alone, which lets a search break
// ties the same way however the rows are arranged.
struct DistinctRows {
  explicit DistinctRows(const ScaledView& points)
      : DistinctRows(points, first_rows(points.rows())) {}
  // Among these rows alone. The others have no group.
  DistinctRows(const ScaledView& points, const Rows& rows);

  Index size() const { return first.size(); }

  Rows first;   // a row of each group
  Rows copies;  // how many rows each group has
  Rows group;   // each row's group
};

}  // namespace oddpoint
