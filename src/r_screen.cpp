// Glue for the screen's checks.
#include "core/columns/transform.h"
#include "core/screen/donors.h"
#include "core/screen/ellipsoid.h"
#include "core/screen/harmonic_mean.h"
#include "core/screen/margin.h"
#include "core/screen/scatter.h"
#include "r_shared.h"

using namespace oddpoint;
using namespace oddpoint::glue;

namespace {

// R holds margins as a matrix, with a column of these numbers for each.
constexpr int kMarginFields = 9;

std::vector<screen::Margin> as_margins(SEXP matrix) {
  if (Rf_isNull(matrix) != 0) return {};
  const MatrixView fields = as_view(matrix);
  std::vector<screen::Margin> margins(fields.cols);
  for (Index col = 0; col < fields.cols; ++col) {
    const double* at = fields.column(col);
    margins[col] = {at[0], {at[1], at[2], at[3], at[4]}, {at[5], at[6], at[7], at[8]}};
  }
  return margins;
}

screen::Ellipsoid as_ellipsoid(const Rcpp::List& ellipsoid) {
  return {as_view(ellipsoid["centres"]), as_view(ellipsoid["precision"]),
          REAL_RO(ellipsoid["log_shares"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_fit_margins(SEXP x, const Rcpp::List& scaling, const Rcpp::List& rules,
                                    const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const screen::MarginRules asked = {rules["trusted_share"], REAL_RO(rules["least_scales"]),
                                     rules["is_distance"]};
  Rcpp::NumericMatrix result(kMarginFields, Rf_ncols(x));
  double* out = result.begin();
  for (const auto& [median, lower, upper] : fit_margins(as_scaled(x, scaling), asked, runner)) {
    for (const double field : {median, lower.bend, lower.scale, lower.freedom, lower.reach,
                               upper.bend, upper.scale, upper.freedom, upper.reach})
      *out++ = field;
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_normal_scores(SEXP x, const Rcpp::List& scaling, SEXP margins,
                                      const Rcpp::List& control) {
  Runner runner = make_runner(control);
  Rcpp::NumericMatrix scores = Rcpp::no_init(Rf_nrows(x), Rf_ncols(x));
  prefer_huge_pages(scores.begin(), static_cast<Index>(scores.size()) * sizeof(double));
  normal_scores(as_scaled(x, scaling), as_margins(margins), scores.begin(), runner);
  return scores;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_worst_cells(SEXP x, const Rcpp::List& scaling, SEXP margins,
                                    const Rcpp::List& control) {
  Runner runner = make_runner(control);
  Rcpp::NumericVector log_p(Rf_nrows(x), NA_REAL);
  worst_cells(as_scaled(x, scaling), as_margins(margins), log_p.begin(), runner);
  return log_p;
}

// `job` is the list from place_rows() in R. The result has the `wanted` parts of a Placement.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_place_rows(const Rcpp::List& ellipsoid, const Rcpp::List& job,
                          const std::vector<std::string>& wanted, const Rcpp::List& control) {
  SEXP levels = job["levels"];
  const screen::PlacedRows rows = {as_scaled(job["x"], job["scaling"]),
                                   Rf_isNull(levels) != 0 ? nullptr : INTEGER_RO(levels),
                                   doubles_or_null(job["shares"]), as_margins(job["margins"]),
                                   as_margins(job["residual_margins"])};
  const auto count = static_cast<int>(rows.points.rows());
  Rcpp::List result;
  const auto add = [&](const std::string& name, auto values) {
    result[name] = values;
    values.fill(decltype(values)::get_na());
    return REAL(result[name]);
  };
  const auto add_cells = [&](const std::string& name) {
    return add(name, Rcpp::NumericMatrix(Rcpp::no_init(count, Rf_ncols(job["x"]))));
  };
  screen::Placement out;
  for (const std::string& name : wanted) {
    if (name == "distance") out.distance = add(name, Rcpp::NumericVector(count));
    if (name == "worst") out.worst = add(name, Rcpp::NumericVector(count));
    if (name == "expected") out.expected = add_cells(name);
    if (name == "deviation") out.deviation = add_cells(name);
    if (name == "residual") out.residual = add_cells(name);
    if (name == "best_level") {
      result[name] = Rcpp::IntegerVector(count, NA_INTEGER);
      out.best_level = INTEGER(result[name]);
      out.best_distance = add("best_distance", Rcpp::NumericVector(count));
    }
  }
  Runner runner = make_runner(control);
  place_rows(as_ellipsoid(ellipsoid), rows, out, runner);
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scatter(const Rcpp::List& ellipsoid, SEXP x, const std::vector<int>& rows,
                       SEXP levels, const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const screen::Scatter scatter =
      scatter_of(as_ellipsoid(ellipsoid), as_view(x), as_rows(rows), INTEGER_RO(levels), runner);
  const auto to_matrix = [](const Matrix& matrix) {
    return Rcpp::NumericMatrix(static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()),
                               matrix.column(0));
  };
  return Rcpp::List::create(Rcpp::Named("centres") = to_matrix(scatter.centres),
                            Rcpp::Named("sizes") = to_numeric(scatter.sizes),
                            Rcpp::Named("products") = to_matrix(scatter.products));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_weighted_sums(SEXP x, const Rcpp::List& scaling, SEXP weights, double gap) {
  Rcpp::NumericVector sums(Rf_nrows(x));
  add_weighted(as_scaled(x, scaling), REAL_RO(weights), gap, sums.begin());
  return sums;
}

// asinh() of the scaled matrix, with its gaps filled from `donors`, which are on that scale.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_compress(SEXP x, const Rcpp::List& scaling, SEXP donors,
                                 const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const ScaledView points = as_scaled(x, scaling);
  Rcpp::NumericMatrix result = Rcpp::no_init(Rf_nrows(x), Rf_ncols(x));
  prefer_huge_pages(result.begin(), points.rows() * points.cols() * sizeof(double));
  compress(points, result.begin(), runner);
  if (Rf_isNull(donors) == 0)
    screen::fill_gaps(as_view(donors), result.begin(), points.rows(), runner);
  result.attr("dimnames") = Rf_getAttrib(x, R_DimNamesSymbol);
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_harmonic_mean(const Rcpp::List& log_p, const std::vector<double>& weights,
                                      const Rcpp::List& control) {
  std::vector<const double*> members;
  for (SEXP member : log_p) members.push_back(REAL_RO(member));
  Rcpp::NumericVector mean = Rcpp::no_init(Rf_xlength(log_p[0]));
  double* out = mean.begin();
  make_runner(control).run_ranges(
      static_cast<Index>(mean.size()), 100, [&](Index begin, Index end) {
        screen::harmonic_mean(members, weights, begin, end, NA_REAL, out);
      });
  return mean;
}
