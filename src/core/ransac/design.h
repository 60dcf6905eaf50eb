// A regression's columns, read in place and put on a common scale.
#pragma once

#include "core/parallel.h"
#include "core/ransac/model.h"
#include "core/ransac/triangle.h"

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

struct Design {
  std::vector<Column> columns;  // the terms, then the response
  const double* weights = nullptr;
  Index rows = 0;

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

// QR factorisations of changing sets of rows. Each stretch of rows has its own triangle, which is
// reused while its members stay the same.
class Factoriser {
 public:
  explicit Factoriser(const Design& design) : design_(design) {}

  Triangle factorise(const Marks& members, Runner& runner);

 private:
  Matrix factorise_rows(const Marks& members, Index begin, Index end) const;

  const Design& design_;
  Marks members_;
  std::vector<Matrix> parts_;
};

// Unweighted least squares of any values on the same rows of a design, from one factorisation.
class Projection {
 public:
  struct Fit {
    Hypothesis coefficients;
    double explained = 0;  // the fitted values' sum of squares
  };

  Projection(Design design, Marks rows);

  const Design& design() const { return design_; }
  Index size() const { return count_marked(rows_); }
  Fit fit(const Buffer& values) const;

 private:
  Design design_;
  Marks rows_;
  std::vector<Hypothesis> inverse_;  // the columns of R^-1
};

}  // namespace oddpoint::ransac
