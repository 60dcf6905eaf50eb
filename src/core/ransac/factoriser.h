// Least squares on some rows of a design.
#pragma once

#include "core/ransac/design.h"
#include "core/ransac/triangle.h"

namespace oddpoint::ransac {

// QR factorisations of changing sets of rows. Each stretch of rows has its own triangle, which is
// reused while its members stay the same.
class Factoriser {
 public:
  explicit Factoriser(const Design& design) : design_(design) {}

  Triangle factorise(const Marks& members, Runner& runner);

 private:
  Matrix factorise_rows(const Marks& members, Index begin, Index end) const;
  Matrix factorise_by_level(const Marks& members, Index begin, Index end) const;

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
