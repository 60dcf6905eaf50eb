// Glue for the screen's checks.
#include "core/columns/transform.h"
#include "core/screen/donors.h"
#include "core/screen/ellipsoid.h"
#include "core/screen/harmonic_mean.h"
#include "core/screen/mcd.h"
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

Rcpp::NumericMatrix to_matrix(const std::vector<screen::Margin>& margins) {
  Rcpp::NumericMatrix result(kMarginFields, static_cast<int>(margins.size()));
  double* out = result.begin();
  for (const auto& [median, lower, upper] : margins) {
    for (const double field : {median, lower.bend, lower.scale, lower.freedom, lower.reach,
                               upper.bend, upper.scale, upper.freedom, upper.reach})
      *out++ = field;
  }
  return result;
}

Rcpp::NumericMatrix to_matrix(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.column(0)};
}

Buffer as_buffer(const Rcpp::NumericVector& values) { return {values.begin(), values.end()}; }

const int* integers_or_null(SEXP values) {
  return Rf_isNull(values) != 0 ? nullptr : INTEGER_RO(values);
}

screen::Ellipsoid as_ellipsoid(const Rcpp::List& ellipsoid) {
  return {as_view(ellipsoid["centres"]), as_view(ellipsoid["precision"]),
          REAL_RO(ellipsoid["log_shares"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_fit_margins(SEXP x, const Rcpp::List& scaling, double trusted_share,
                                    SEXP least_scales, const Rcpp::List& control) {
  Runner runner = make_runner(control);
  return to_matrix(screen::fit_margins(as_scaled(x, scaling),
                                       {trusted_share, REAL_RO(least_scales), false}, runner));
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
  const screen::PlacedRows rows = {as_scaled(job["x"], job["scaling"]),
                                   integers_or_null(job["levels"]), doubles_or_null(job["shares"]),
                                   as_margins(job["margins"]), as_margins(job["residual_margins"])};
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
Rcpp::List cpp_fit_ellipsoid(SEXP x, SEXP levels, const Rcpp::List& rules,
                             const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const screen::Mcd fit =
      screen::fit_mcd(as_view(x), INTEGER_RO(levels),
                      {rules["tightest_share"], rules["trusted_share"], rules["clustered_share"],
                       rules["least_deviation"], REAL_RO(rules["ridge"])},
                      runner);
  return Rcpp::List::create(Rcpp::Named("centres") = to_matrix(fit.cloud.centres),
                            Rcpp::Named("precision") = to_matrix(fit.cloud.precision),
                            Rcpp::Named("log_shares") = to_numeric(fit.cloud.log_shares),
                            Rcpp::Named("sizes") = to_numeric(fit.law.sizes),
                            Rcpp::Named("typical") = to_numeric(fit.law.typical),
                            Rcpp::Named("margin") = to_matrix(std::vector{fit.law.margin}),
                            Rcpp::Named("inside") = to_row_numbers(fit.inside),
                            Rcpp::Named("trusted") = fit.trusted_share);
}

// An ellipsoid of one level, fitted again to its rows `inside` with another `ridge`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_refit_ellipsoid(const Rcpp::List& ellipsoid, SEXP x, SEXP ridge,
                               const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const std::vector<int> levels(as_view(x).rows, 1);
  const screen::Cloud cloud =
      refit_cloud(as_ellipsoid(ellipsoid), as_view(x), as_rows(ellipsoid["inside"]), levels.data(),
                  REAL_RO(ridge), runner);
  return Rcpp::List::create(Rcpp::Named("centres") = to_matrix(cloud.centres),
                            Rcpp::Named("precision") = to_matrix(cloud.precision),
                            Rcpp::Named("log_shares") = ellipsoid["log_shares"],
                            Rcpp::Named("inside") = ellipsoid["inside"]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_distance_log_p(const Rcpp::List& ellipsoid, SEXP distances, SEXP levels,
                                       SEXP shares, const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const screen::DistanceLaw law = {as_buffer(ellipsoid["sizes"]), as_buffer(ellipsoid["typical"]),
                                   as_margins(ellipsoid["margin"])[0]};
  Rcpp::NumericVector log_p(Rf_xlength(distances), NA_REAL);
  distance_log_p(law,
                 {static_cast<Index>(log_p.size()), REAL_RO(distances), integers_or_null(levels),
                  REAL_RO(shares)},
                 log_p.begin(), runner);
  return log_p;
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

// Log p-values, less the log of their weight, as multiples of the log p-value that flags a row.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_evidence(SEXP log_p, double log_weight, double log_alpha) {
  Rcpp::NumericVector evidence = Rcpp::no_init(Rf_xlength(log_p));
  std::transform(REAL_RO(log_p), REAL_RO(log_p) + evidence.size(), evidence.begin(),
                 [=](double value) { return std::min(value - log_weight, 0.0) / log_alpha; });
  return evidence;
}
