#include "core/ransac/rare_levels.h"

#include <cmath>

namespace oddpoint::ransac {
namespace {

// Where the trace of (X'X)^-1 is below this, the inliers pin every direction down. A direction that
// rests on one row adds about 1 to it.
constexpr double kLeastLooseness = 0.05;
// A row whose residual moves by less than this per unit step has no part in a direction.
constexpr double kLeastChange = 1e-5;
// This many outliers are plenty to find a level's consensus, since each is a sample of one row.
constexpr Index kMostSteps = 64;

// The product of a row with a direction among the coefficients.
double project(const Design& design, Index row, const Hypothesis& direction) {
  double total = 0;
  for (Index term = 0; term < design.terms(); ++term)
    total += direction[term] * design.columns[term](row);
  return total;
}

// Changes to the coefficients that leave all inliers alone, or all but one.
std::vector<Hypothesis> loose_directions(const LinearModel& model, const Consensus& consensus,
                                         Runner& runner) {
  const Design& design = model.design();
  const Triangle triangle = model.factorise(consensus.members);
  std::vector<Hypothesis> directions = triangle.null_vectors();
  const std::vector<Hypothesis> inverse = triangle.inverse();
  double looseness = 0;
  for (const Hypothesis& column : inverse)
    looseness += std::inner_product(column.begin(), column.end(), column.begin(), 0.0);
  if (looseness < kLeastLooseness) return directions;

  // An inlier with a hat value of 1 alone decides the direction (X'X)^-1 x.
  Buffer hat(design.rows, 0.0);
  Buffer along(design.rows);
  for (const Hypothesis& column : inverse) {
    design.residuals(column.data(), 0, along.data(), runner);
    for (Index row = 0; row < design.rows; ++row) hat[row] += along[row] * along[row];
  }
  for (Index row = 0; row < design.rows; ++row) {
    const double weight = design.weights == nullptr ? 1 : design.weights[row];
    if (!is_marked(consensus.members, row) || hat[row] * weight < 1 - 1e-10) continue;
    Hypothesis& direction = directions.emplace_back(design.terms(), 0.0);
    for (const Hypothesis& column : inverse) {
      const double part = project(design, row, column);
      for (Index term = 0; term < design.terms(); ++term)
        direction[term] += weight * part * column[term];
    }
  }
  return directions;
}

// Tries the step along `direction` that fits each affected outlier exactly, and takes the best.
bool slide(const LinearModel& model, const Band& band, const Hypothesis& direction,
           Consensus& consensus, Runner& runner) {
  const Design& design = model.design();
  Buffer change(design.rows);  // in the residuals, per unit step
  design.residuals(direction.data(), 0, change.data(), runner);
  Rows affected;
  Rows outliers;
  for (Row row = 0; row < design.rows; ++row) {
    if (std::abs(change[row]) < kLeastChange) continue;
    affected.push_back(row);
    if (!is_marked(consensus.members, row)) outliers.push_back(row);
  }
  standardise_residuals(model, change.data());
  if (2 * outliers.size() < affected.size()) return false;

  const auto support = [&](double step) {
    double total = 0;
    for (const Row row : affected) {
      if (band.score(row, consensus.residuals[row] + step * change[row]) <= band.threshold)
        total += design.weights == nullptr ? 1 : design.weights[row];
    }
    return total;
  };
  double best_step = 0;
  double best_support = support(0) * (1 + 1e-12);
  for (Index i = 0; i < outliers.size(); i += 1 + outliers.size() / kMostSteps) {
    const double step = -consensus.residuals[outliers[i]] / change[outliers[i]];
    const double found = support(step);
    if (found <= best_support) continue;
    best_support = found;
    best_step = step;
  }
  if (best_step == 0) return false;
  for (Index term = 0; term < design.terms(); ++term)
    consensus.hypothesis[term] += best_step * direction[term];
  consensus = Consensus(model, consensus.hypothesis);
  consensus.gather(band);
  return true;
}

}  // namespace

bool rescue_rare_levels(const LinearModel& model, const Band& band, const Rows& sparse,
                        Consensus& consensus, Runner& runner) {
  std::vector<Hypothesis> directions = loose_directions(model, consensus, runner);
  for (const Row term : sparse) directions.emplace_back(model.design().terms(), 0.0)[term] = 1;
  bool moved = false;
  for (const Hypothesis& direction : directions)
    moved = slide(model, band, direction, consensus, runner) || moved;
  return moved;
}

}  // namespace oddpoint::ransac
