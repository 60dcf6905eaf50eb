#include "core/columns/tiles.h"

#include <algorithm>

#include "core/columns/kernels.h"

namespace oddpoint {

void Tiles::assign(const ScaledView& points) {
  dim_ = points.cols();
  resize(points.rows());
  const auto rescale = columns::kernels().rescale;
  for (Index col = 0; col < dim_; ++col) {
    for (Index first = 0; first < rows_; first += kTileRows) {
      rescale(points.raw.column(col) + first, std::min(kTileRows, rows_ - first),
              points.origin[col], points.factor[col], &values_[offset(first) + col * kTileRows]);
    }
  }
  pad();
}

Tiles::Tiles(const ScaledView& points, const Rows& rows) : Tiles(rows.size(), points.cols()) {
  for (Index col = 0; col < dim_; ++col) {
    for (Index i = 0; i < rows_; ++i) values_[offset(i) + col * kTileRows] = points(rows[i], col);
  }
  pad();
}

void Tiles::set_point(Index row, const double* point) {
  double* target = &values_[offset(row)];
  for (Index col = 0; col < dim_; ++col) target[col * kTileRows] = point[col * kTileRows];
}

void Tiles::resize(Index rows) {
  rows_ = rows;
  values_.resize(padded_rows() * dim_);
}

void Tiles::pad() {
  if (rows_ == padded_rows()) return;
  double* last = &values_[offset(rows_ - 1)];
  for (Index col = 0; col < dim_; ++col, last += kTileRows) {
    std::fill_n(last + 1, padded_rows() - rows_, *last);
  }
}

}  // namespace oddpoint
