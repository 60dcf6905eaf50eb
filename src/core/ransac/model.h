// What the RANSAC search needs to know about a model.
#pragma once

#include <algorithm>
#include <optional>

#include "core/random.h"
#include "core/ransac/marks.h"

namespace oddpoint::ransac {

// A fitted model, in whatever numbers its Model finds useful.
using Hypothesis = std::vector<double>;

// Numerical guards, which decide nothing about the data.
constexpr int kMostRounds = 50;           // of any loop that runs until it comes to rest
constexpr double kTieTolerance = 1e-9;    // between numbers that are near 1 in size
constexpr double kClearOfRounding = 1e3;  // times the rounding error, a number is really not 0
constexpr double kLargest = 1e300;        // stands in for a residual that is missing or infinite

struct Design;

// A model proposes fits to samples, gives their residuals, and refits. The search decides from
// the residuals, so that every model gets the same care. Predictors and a response are hints.
class Model {
 public:
  struct Shape {
    Index rows = 0;
    Index sample_size = 0;
    Index parameters = 0;  // degrees of freedom that a fit uses up
    Index hypothesis_size = 0;
    double trial_cycles = 0;          // a rough cost of one trial
    const double* weights = nullptr;  // 1 for a typical row; null means all 1
    // The step in which the data was recorded. If that is unknown, exact fits are checked for
    // heaps.
    std::optional<double> step;
    bool knows_skew = false;  // its residuals already allow for the skew of the noise
  };

  virtual ~Model() = default;

  const Shape& shape() const { return shape_; }

  // Fits one sample, or returns false. Given `spare`, it may swap out rows that add no information.
  virtual bool propose(Row* sample, Random* spare, double* hypothesis) const = 0;

  virtual void residuals(const Hypothesis& hypothesis, double* out) const = 0;

  // The first rows' residuals under kGroup consecutive hypotheses, one per lane.
  virtual void screen(const double* hypotheses, Index rows, double* out) const = 0;

  // Fits the marked rows, or returns false and leaves the hypothesis alone.
  virtual bool refit(const Marks& members, Hypothesis& hypothesis) const = 0;

  // The size of a residual that is nothing but floating-point rounding.
  virtual double rounding(const Hypothesis& hypothesis) const = 0;

  // The directions in which residuals move when the fit does, on a robust scale. Null if unknown.
  virtual const Design* predictors() const { return nullptr; }

  // Residuals cannot tell an exact trend with a few errors from one response with a few
  // exceptions. Null if the model has no response.
  virtual const double* response() const { return nullptr; }

  // The step in which the response was recorded, in the units of the residuals. 0 if there is none.
  virtual double response_step() const { return 0; }

  // A number for each row that only its copies share. Empty if the predictors or the residuals
  // have to tell.
  virtual Buffer fingerprints() const { return {}; }

 protected:
  Shape shape_;
};

}  // namespace oddpoint::ransac
