// Linear regression as a RANSAC model. A hypothesis is its coefficients.
#pragma once

#include "core/ransac/factoriser.h"

namespace oddpoint::ransac {

class LinearModel : public Model {
 public:
  // A model that only refits and gives residuals.
  LinearModel(const Design& design, Runner& runner, Index parameters = 0);

  // Readies it for trials, on a design small enough to copy whose rows are in random order.
  // A `sample_size` of 0 takes the design's rank.
  void prepare_trials(Index sample_size);

  const Design& design() const { return design_; }
  Triangle factorise(const Marks& members) const { return factoriser_.factorise(members, runner_); }

  // Near an observation, the model's residual is the linear residual times this.
  virtual double precision(Index /*row*/) const { return 1; }

  bool propose(Row* sample, Random* spare, double* hypothesis) const override;
  void screen(const double* hypotheses, Index rows, double* out) const override;
  void residuals(const Hypothesis& hypothesis, double* out) const override;
  bool refit(const Marks& members, Hypothesis& hypothesis) const override;
  double response_step() const override;
  double rounding(const Hypothesis& hypothesis) const override;
  const Design* predictors() const override { return &design_; }
  const double* response() const override { return design_.response().values; }

  // Relative error allowed for in the data, a few units of the 15 digits that text files keep.
  static constexpr double kRounding = 2e-14;

 private:
  const Design& design_;
  Runner& runner_;
  mutable Factoriser factoriser_;
  Rows active_;   // the terms that are not aliased
  Matrix table_;  // a column for each row: its active terms, then its response
};

}  // namespace oddpoint::ransac
