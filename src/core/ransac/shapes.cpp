#include "core/ransac/shapes.h"

#include "core/ransac/sampling.h"

namespace oddpoint::ransac {
namespace {

// A shape's noise has only a scale, which these pin to about a percent.
constexpr Index kNoiseRows = 8192;

}  // namespace

Outcome find_shape(Form form, MatrixView points, Recording recording, Options options,
                   Runner& runner) {
  Design design;
  design.rows = points.rows;
  for (Index col = 0; col < points.cols; ++col) design.columns.push_back({points.column(col)});
  const SampledRows rows = sample_rows(design, kSearchRows, kNoiseRows, options.seed);
  const Matrix few = take_rows(points, rows.for_trials);
  const Matrix more = take_rows(points, rows.for_noise);
  const ShapeModel sample(form, few.view(), recording);
  const ShapeModel larger(form, more.view(), recording);
  options.standards.least = {kSmallestShape, kPointsPerParameter};
  Outcome outcome = search(sample, few.rows() == points.rows ? sample : larger, options, runner);
  if (outcome.hypothesis.empty()) return outcome;

  const ShapeModel model(form, points, recording);
  Consensus best(model, outcome.hypothesis);
  best.settle(model, outcome.band);
  outcome.hypothesis = best.hypothesis;
  return outcome;
}

}  // namespace oddpoint::ransac
