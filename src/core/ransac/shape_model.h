// Lines, planes, circles and spheres among points in 2 or 3 columns, by orthogonal distance.
#pragma once

#include "core/ransac/kernels.h"
#include "core/ransac/model.h"

namespace oddpoint::ransac {

// A hypothesis holds a Figure's numbers, in order.
constexpr Index kFigureSize = 7;
Figure as_figure(const double* hypothesis);

// What limits the precision of the points, in their units.
struct Recording {
  double shift;  // the size of the centre that was taken off them
  double step;   // between neighbouring values, such as one pixel
};

class ShapeModel : public Model {
 public:
  // The points are centred, with a spread near 1.
  ShapeModel(Form form, MatrixView points, Recording recording);

  bool propose(Row* sample, Random* spare, double* hypothesis) const override;
  void residuals(const Hypothesis& hypothesis, double* out) const override;
  void screen(const double* hypotheses, Index rows, double* out) const override;
  bool refit(const Marks& members, Hypothesis& hypothesis) const override;
  double rounding(const Hypothesis& hypothesis) const override;
  Buffer fingerprints() const override;

 private:
  Form form_;
  MatrixView points_;
  double shift_;
};

}  // namespace oddpoint::ransac
