// A generalised linear model as a RANSAC model.
//
// The design's response is each observation on the scale of the link, so a trial is a linear one.
// A refit is IRLS, as in glm(). The residuals are deviance residuals: their squares add up to the
// deviance, so a normal curve for them is the family's own likelihood, with a free dispersion.
#pragma once

#include "core/ransac/linear_model.h"

namespace oddpoint::ransac {

class GeneralisedModel : public LinearModel {
 public:
  GeneralisedModel(const Design& design, Runner& runner, Index parameters = 0);

  double precision(Index row) const override { return precisions_[row]; }
  void screen(const double* hypotheses, Index rows, double* out) const override;
  void residuals(const Hypothesis& hypothesis, double* out) const override;
  // A hypothesis of zeros starts from the observations, as glm() does.
  bool refit(const Marks& members, Hypothesis& hypothesis) const override;
  double rounding(const Hypothesis& /*hypothesis*/) const override { return rounding_; }
  const double* response() const override { return design().observed; }
  double response_step() const override;

 private:
  // Fills the buffers below for this hypothesis, or for the observations themselves.
  void linearise(const Hypothesis* hypothesis) const;
  double deviance(const Marks& members) const;

  const Family& family_;
  Runner& runner_;
  Buffer precisions_;
  double typical_deviation_ = 1;  // the root of the variance function, at a typical observation
  double rounding_ = 0;
  mutable Buffer residuals_, working_response_, working_weights_;
};

}  // namespace oddpoint::ransac
