// Glue for the Parzen estimate.
#include "core/parzen/bandwidth.h"
#include "core/parzen/kernels.h"
#include "core/parzen/parzen.h"
#include "core/parzen/sample.h"
#include "r_shared.h"

using namespace oddpoint;
using namespace oddpoint::glue;

namespace {

// `job` is the list from parzen_sums() in R.
parzen::Problem as_problem(const Rcpp::List& job) {
  parzen::Problem problem;
  problem.rows = as_scaled(job["x"], job["scaling"]);
  if (Rf_isNull(job["queries"]) == 0) problem.queries = as_scaled(job["queries"], job["scaling"]);
  problem.weights = doubles_or_null(job["weights"]);
  problem.starts = doubles_or_null(job["starts"]);
  using parzen::Profile;
  problem.profile = named<Profile>(job["kernel"], {{"gaussian", Profile::kGaussian},
                                                   {"exponential", Profile::kExponential},
                                                   {"uniform", Profile::kUniform},
                                                   {"triangular", Profile::kTriangular},
                                                   {"epanechnikov", Profile::kEpanechnikov},
                                                   {"biweight", Profile::kBiweight},
                                                   {"triweight", Profile::kTriweight},
                                                   {"cosine", Profile::kCosine}});
  problem.metric = {Rcpp::as<double>(job["power"])};
  problem.width = Rcpp::as<double>(job["width"]);
  problem.tolerance = Rcpp::as<double>(job["tolerance"]);
  if (SEXP given = job["mirrors"]; Rf_isNull(given) == 0) {
    const MatrixView mirrors = as_view(given);
    for (Index i = 0; i < mirrors.rows; ++i)
      problem.mirrors.push_back(
          {static_cast<Index>(mirrors(i, 0)) - 1, mirrors(i, 1), mirrors(i, 2)});
  }
  return problem;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_parzen(const Rcpp::List& job, const Rcpp::List& control) {
  const parzen::Problem problem = as_problem(job);
  Runner runner = make_runner(control);
  Rcpp::NumericVector sums = Rcpp::no_init(static_cast<R_xlen_t>(problem.scored().rows()));
  prefer_huge_pages(sums.begin(), problem.scored().rows() * sizeof(double));
  const parzen::EmptySums empty =
      parzen::log_sums(problem, Rcpp::as<double>(job["log_offset"]), sums.begin(), runner);
  Buffer own(problem.mirrors.empty() || problem.queries ? 0 : problem.rows.rows());
  for (Index row = 0; row < own.size(); ++row) own[row] = parzen::own_term(problem, row);
  return Rcpp::List::create(Rcpp::Named("log_density") = sums, Rcpp::Named("own") = to_numeric(own),
                            Rcpp::Named("empty") = to_row_numbers(empty.queries),
                            Rcpp::Named("gaps") = to_numeric(empty.gaps));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_parzen_sample(const Rcpp::List& job, const Rcpp::List& control) {
  const parzen::Problem problem = as_problem(job);
  const Rows chosen = as_rows(job["chosen"]);
  Runner runner = make_runner(control);
  Rcpp::NumericVector means(chosen.empty() ? problem.scored().rows() : chosen.size(), kNaN);
  parzen::log_sample_sums(problem, as_rows(job["sample"]), REAL_RO(job["shares"]), chosen,
                          Rcpp::as<double>(job["log_offset"]), means.begin(), runner);
  return means;
}

// [[Rcpp::export(rng = false)]]
double cpp_neighbor_distance(SEXP x, const Rcpp::List& scaling, double share,
                             const Rcpp::List& control) {
  Runner runner = make_runner(control);
  return parzen::typical_neighbor_distance(as_scaled(x, scaling), share, runner);
}
