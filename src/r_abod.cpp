// Glue for angle-based outlier detection.
#include "core/abod/abod.h"
#include "core/abod/kernels.h"
#include "r_shared.h"

using namespace oddpoint;
using namespace oddpoint::glue;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_abod_plan(int rows, int cols, int queries, bool linear) {
  const abod::ExactPlan plan = abod::plan_exact(static_cast<Index>(rows), static_cast<Index>(cols),
                                                static_cast<Index>(queries), linear);
  return Rcpp::List::create(Rcpp::Named("gram") = plan.gram, Rcpp::Named("cycles") = plan.cycles,
                            Rcpp::Named("max_rows") = abod::kMaxGramRows,
                            Rcpp::Named("max_cols") = abod::kMaxMomentCols);
}

// Log ABOF in the scaled units. `job` is the list from abod_scores() in R.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_abod(const Rcpp::List& job, const Rcpp::List& control) {
  abod::Problem problem;
  problem.rows = as_scaled(job["x"], job["scaling"]);
  if (Rf_isNull(job["queries"]) == 0) problem.queries = as_scaled(job["queries"], job["scaling"]);
  using abod::Variant;
  problem.variant = named<Variant>(job["variant"], {{"kriegel", Variant::kKriegel},
                                                    {"unweighted", Variant::kUnweighted},
                                                    {"cosine", Variant::kCosine}});
  using Kernel = abod::FeatureSpace::Kernel;
  problem.space = {named<Kernel>(job["kernel"], {{"linear", Kernel::kLinear},
                                                 {"polynomial", Kernel::kPolynomial},
                                                 {"rbf", Kernel::kRbf}}),
                   Rcpp::as<int>(job["degree"]), Rcpp::as<double>(job["gamma"])};
  Runner runner = make_runner(control);
  if (Rf_isNull(job["k"]) != 0)
    return to_numeric(abod::exact(problem, Rcpp::as<bool>(job["gram"]), runner));

  return to_numeric(abod::approximate(problem, as_index(job["k"]), as_rows(job["sample"]), runner));
}
