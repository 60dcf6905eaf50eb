// Glue for what every detector uses.
#include "r_shared.h"

#include "core/columns/kernels.h"
#include "core/columns/order_statistics.h"
#include "core/columns/shares.h"
#include "core/columns/spread.h"
#include "core/columns/step.h"
#include "core/columns/transform.h"
#include "core/neighbors/nearest.h"

using namespace oddpoint;
using namespace oddpoint::glue;

Runner oddpoint::glue::make_runner(const Rcpp::List& control) {
  const Rcpp::Function progress = control["progress"];
  const auto poll = [progress](double share_done) {
    // Rcpp's own check would turn the error of setTimeLimit() into an interrupt.
    Rcpp::unwindProtect(
        [](void*) {
          R_CheckUserInterrupt();
          return R_NilValue;
        },
        nullptr);
    progress(share_done);
  };
  return {as_index(control["threads"]),
          poll,
          {as_index(control["part"]) - 1, as_index(control["parts"])}};
}

Rcpp::IntegerVector oddpoint::glue::to_row_numbers(const Rows& rows) {
  Rcpp::IntegerVector numbers(rows.size());
  std::transform(rows.begin(), rows.end(), numbers.begin(),
                 [](Row row) { return static_cast<int>(row) + 1; });
  return numbers;
}

Rows oddpoint::glue::as_rows(const std::vector<int>& numbers) {
  Rows rows(numbers.size());
  std::transform(numbers.begin(), numbers.end(), rows.begin(),
                 [](int number) { return static_cast<Row>(number - 1); });
  return rows;
}

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_levels() {
  std::vector<std::string> names;
  for (const simd::Level level : simd::available_levels()) names.emplace_back(simd::name_of(level));
  return names;
}

// Switches to the named level if there is one, and returns the level that was in use.
// [[Rcpp::export(rng = false)]]
std::string cpp_use_level(const std::string& name) {
  std::string previous = simd::name_of(simd::current_level());
  for (const simd::Level level : simd::available_levels()) {
    if (name == simd::name_of(level)) simd::use_level(level);
  }
  return previous;
}

// [[Rcpp::export(rng = false)]]
double cpp_largest_magnitude(SEXP values) {
  return columns::kernels().largest_magnitude(REAL_RO(values),
                                              static_cast<Index>(Rf_xlength(values)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_quantiles(SEXP values, const std::vector<double>& probabilities) {
  const double* first = REAL_RO(values);
  const auto count = static_cast<Index>(Rf_xlength(values));
  if (count == 0 || std::any_of(first, first + count, [](double x) { return std::isnan(x); }))
    return to_numeric(std::vector<double>(probabilities.size(), NA_REAL));
  return to_numeric(quantiles(first, count, probabilities));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_log_shares_above(SEXP sorted, const Rcpp::NumericVector& values,
                                         double slack) {
  Rcpp::NumericVector shares = Rcpp::no_init(values.size());
  log_shares_above(REAL_RO(sorted), static_cast<Index>(Rf_xlength(sorted)), values.begin(),
                   static_cast<Index>(values.size()), slack, shares.begin());
  return shares;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_summarise_columns(SEXP x, bool has_gaps, const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const std::vector<ColumnSummary> summaries = summarise_columns(as_view(x), has_gaps, runner);
  const auto numbers = [&](const auto& field) {
    Rcpp::NumericVector values = Rcpp::no_init(static_cast<R_xlen_t>(summaries.size()));
    std::transform(summaries.begin(), summaries.end(), values.begin(), std::mem_fn(field));
    return values;
  };
  return Rcpp::List::create(Rcpp::Named("centre") = numbers(&ColumnSummary::centre),
                            Rcpp::Named("spread") = numbers(&ColumnSummary::spread),
                            Rcpp::Named("untied") = numbers(&ColumnSummary::untied),
                            Rcpp::Named("low") = numbers(&ColumnSummary::low),
                            Rcpp::Named("high") = numbers(&ColumnSummary::high),
                            Rcpp::Named("count") = numbers(&ColumnSummary::count),
                            Rcpp::Named("step") = numbers(&ColumnSummary::step));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_recording_steps(SEXP x) {
  const MatrixView data = as_view(x);
  std::vector<double> steps(data.cols);
  for (Index col = 0; col < data.cols; ++col)
    steps[col] = recording_step(data.column(col), data.rows);
  return to_numeric(steps);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_representative_rows(SEXP x, const Rcpp::List& scaling, int count) {
  return to_row_numbers(representative_rows(as_scaled(x, scaling), static_cast<Index>(count)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_row_groups(SEXP x, const Rcpp::List& scaling) {
  return to_row_numbers(DistinctRows(as_scaled(x, scaling)).group);
}

// Row numbers, query by query within each rank of neighbour.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_nearest_rows(SEXP x, SEXP queries, const Rcpp::List& scaling, double power,
                                     int k, const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const Matrix rows = nearest_rows(as_scaled(x, scaling), as_scaled(queries, scaling), {power},
                                   static_cast<Index>(k), runner);
  Rcpp::NumericVector numbers(rows.rows() * rows.cols());
  std::transform(rows.column(0), rows.column(rows.cols()), numbers.begin(),
                 [](double row) { return row + 1; });
  return numbers;
}

// These rows of the scaled matrix.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_scaled_rows(SEXP x, const Rcpp::List& scaling,
                                    const std::vector<int>& numbers) {
  const ScaledView points = as_scaled(x, scaling);
  const Rows rows = as_rows(numbers);
  Rcpp::NumericMatrix result = Rcpp::no_init(static_cast<int>(rows.size()), Rf_ncols(x));
  double* out = result.begin();
  for (Index col = 0; col < points.cols(); ++col) {
    for (const Row row : rows) *out++ = points(row, col);
  }
  return result;
}

// The scaled matrix times `map`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_transform(SEXP x, const Rcpp::List& scaling, SEXP map) {
  const ScaledView points = as_scaled(x, scaling);
  const MatrixView weights = as_view(map);
  Rcpp::NumericMatrix result(static_cast<int>(points.rows()), static_cast<int>(weights.cols));
  multiply(points, weights, REAL(result));
  return result;
}
