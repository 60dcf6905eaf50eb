// A regression's columns, read in place and put on a common scale.
#pragma once

#include "core/parallel.h"
#include "core/ransac/family.h"
#include "core/ransac/model.h"

namespace oddpoint::ransac {

// Read as (value - origin) * factor. Centring keeps the digits of predictors such as timestamps.
struct Column {
  const double* values = nullptr;  // null for the intercept
  double origin = 0;
  double factor = 1;

  double operator()(Index row) const {
    return values == nullptr ? 1 : (values[row] - origin) * factor;
  }
};

// A long run of terms of which each row has at most one, as a factor's levels give. Passes over the
// design then cost one term a row for all of them.
struct Levels {
  Index first = 0;
  Index count = 0;
  Rows term;     // of each row, counted from `first`
  Buffer value;  // of that term, or 0 if the row has none

  bool holds(Index col) const { return col >= first && col < first + count; }
};

struct Design {
  std::vector<Column> columns;  // the terms, then the response
  const double* weights = nullptr;
  Index rows = 0;
  std::shared_ptr<const Levels> levels = nullptr;  // standardise() finds them

  // With a family, the response above is the link of the observations, less the offset.
  const Family* family = nullptr;
  const double* observed = nullptr;
  const double* offset = nullptr;

  Index terms() const { return columns.size() - 1; }
  const Column& response() const { return columns.back(); }

  // The same design on a copy of some rows, which `storage` keeps alive.
  Design subset(const Rows& chosen, Matrix& storage) const;

  // out = response_share * y - X coefficients
  void residuals(const double* coefficients, double response_share, double* out,
                 Runner& runner) const;

  // X coefficients, with zeros up to a whole tile.
  Buffer fitted(const Hypothesis& coefficients) const;
};

// Sets the origins and factors of both designs from `sample`, which holds some rows of `design` or
// is `design` itself. Returns the terms that are mostly tied.
Rows standardise(Design& design, Design& sample);

}  // namespace oddpoint::ransac
