#include "core/screen/donors.h"

#include <cmath>

#include "core/eigen_maps.h"

namespace oddpoint::screen {

void fill_gaps(MatrixView donors, double* rows, Index count, Runner& runner) {
  // An earlier donor wins a tie, even where rounding has broken it.
  constexpr double kTie = 1e-9;
  const auto given = map(donors).array();
  // The columns are scaled, so a donor's own gap is about 1 away from 0.
  const Eigen::ArrayXXd values = given.isNaN().select(0, given);
  const Eigen::ArrayXd doubt = given.isNaN().cast<double>().rowwise().sum();
  const Eigen::ArrayXXd barred = given.isNaN().select(kInfinity, 0 * values);
  Eigen::Map<Eigen::ArrayXXd> table(rows, signed_size(count), given.cols());

  const auto fill_rows = [&](Index begin, Index end) {
    for (Eigen::Index row = signed_size(begin); row < signed_size(end); ++row) {
      if (!table.row(row).isNaN().any()) continue;
      Eigen::ArrayXd distance = doubt;
      for (Eigen::Index col = 0; col < given.cols(); ++col) {
        if (!std::isnan(table(row, col))) distance += (values.col(col) - table(row, col)).square();
      }
      for (Eigen::Index col = 0; col < given.cols(); ++col) {
        if (!std::isnan(table(row, col))) continue;
        const double least = (distance + barred.col(col)).minCoeff() + kTie;
        Eigen::Index donor = 0;
        while (distance[donor] + barred(donor, col) > least) ++donor;
        table(row, col) = values(donor, col);
      }
    }
  };
  runner.run_ranges(count, static_cast<double>(donors.rows * donors.cols), fill_rows);
}

}  // namespace oddpoint::screen
