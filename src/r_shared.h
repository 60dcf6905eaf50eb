// Conversions that the glue files share.
#pragma once

#include <Rcpp/Lightest>
#include <map>

#include "core/parallel.h"

namespace oddpoint::glue {

// The views borrow R's memory, so their arguments must already be doubles.
inline MatrixView as_view(SEXP matrix) {
  return {REAL_RO(matrix), static_cast<Index>(Rf_nrows(matrix)),
          static_cast<Index>(Rf_ncols(matrix))};
}

// `scaling` is a list with an origin and a factor for each column.
inline ScaledView as_scaled(SEXP matrix, const Rcpp::List& scaling) {
  return {as_view(matrix), REAL_RO(scaling["origin"]), REAL_RO(scaling["factor"])};
}

inline const double* doubles_or_null(SEXP values) {
  return Rf_isNull(values) != 0 ? nullptr : REAL_RO(values);
}

inline Index as_index(SEXP value) { return static_cast<Index>(Rcpp::as<double>(value)); }

// `control` is the list from run_core() in R.
Runner make_runner(const Rcpp::List& control);

// The value that goes by this name.
template <class Value>
Value named(SEXP name, const std::map<std::string, Value>& values) {
  return values.at(Rcpp::as<std::string>(name));
}

template <class Values>
Rcpp::NumericVector to_numeric(const Values& values) {
  Rcpp::NumericVector result = Rcpp::no_init(static_cast<R_xlen_t>(values.size()));
  std::copy(values.begin(), values.end(), result.begin());
  return result;
}

// R counts rows from 1.
Rcpp::IntegerVector to_row_numbers(const Rows& rows);
Rows as_rows(const std::vector<int>& numbers);

}  // namespace oddpoint::glue
