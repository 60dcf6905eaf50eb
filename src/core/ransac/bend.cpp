#include "core/ransac/bend.h"

#include <Eigen/LU>

#include "core/ransac/tuning.h"

namespace oddpoint::ransac {
namespace {

template <class Value>
double root_mean_square(const Marks& rows, const Value& value) {
  double squares = 0;
  for_each_marked(rows, [&](Index row) { squares += std::pow(value(row), 2); });
  return std::sqrt(squares / static_cast<double>(count_marked(rows)));
}

}  // namespace

Miss miss_of_bend(const Design& predictors, const Consensus& fit, const Marks& rows) {
  const Marks outliers = without(rows, fit.members);
  double least = kInfinity;
  for (Index term = 0; term < predictors.terms(); ++term) {
    const Column& column = predictors.columns[term];
    if (column.values == nullptr || (predictors.levels && predictors.levels->holds(term))) continue;
    const auto powers = [&](Index row) {
      const double x = std::clamp(column(row), -kRemote, kRemote);
      return Eigen::Vector4d(1, x, x * x, x * x * x);
    };
    Eigen::Matrix4d products = Eigen::Matrix4d::Zero();
    Eigen::Vector4d sums = Eigen::Vector4d::Zero();
    for_each_marked(rows, [&](Index row) {
      if (std::abs(column(row)) > kRemote) return;
      const Eigen::Vector4d x = powers(row);
      products += x * x.transpose();
      sums += x * fit.residuals[row];
    });
    // Two values show no bend.
    const Eigen::FullPivLU<Eigen::Matrix4d> solver(products);
    if (solver.rank() < 3) continue;
    const Eigen::Vector4d curve = solver.solve(sums);
    const auto rest = [&](Index row) { return fit.residuals[row] - powers(row).dot(curve); };
    least = std::min(
        least, std::max(root_mean_square(outliers, rest), root_mean_square(fit.members, rest)));
  }
  return {root_mean_square(outliers, [&](Index row) { return fit.residuals[row]; }), least};
}

}  // namespace oddpoint::ransac
