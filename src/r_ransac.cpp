// Glue for RANSAC, with a regression, a curve, a shape, or a model made of R functions.
#include "core/ransac/curve_model.h"
#include "core/ransac/regression.h"
#include "core/ransac/shapes.h"
#include "r_shared.h"

using namespace oddpoint;
using namespace oddpoint::glue;

namespace {

// `settings` is the list from ransac_settings() in R.
ransac::Options as_options(const Rcpp::List& settings) {
  ransac::Options options;
  if (Rf_isNull(settings["threshold"]) == 0)
    options.threshold = Rcpp::as<double>(settings["threshold"]);
  if (Rf_isNull(settings["outlier_fraction"]) == 0)
    options.inlier_share = 1 - Rcpp::as<double>(settings["outlier_fraction"]);
  options.probability = Rcpp::as<double>(settings["probability"]);
  options.max_trials = as_index(settings["max_trials"]);
  options.may_stop_short = Rcpp::as<bool>(settings["may_stop_short"]);
  options.standards.is_normal = Rcpp::as<std::string>(settings["noise"]) == "normal";
  options.standards.is_even = Rcpp::as<std::string>(settings["noise"]) == "even";
  if (Rcpp::as<bool>(settings["is_bold"])) {
    options.standards.least.share /= 2;
    options.standards.owes_margin = false;
  }
  options.seed = as_index(settings["seed"]);
  return options;
}

Rcpp::List describe_effort(const ransac::Effort& effort) {
  const char* stop = effort.stop == ransac::Stop::kExhausted     ? "exhaustive"
                     : effort.stop == ransac::Stop::kProbability ? "probability"
                     : effort.stop == ransac::Stop::kBudget      ? "budget"
                                                                 : "max_trials";
  return Rcpp::List::create(Rcpp::Named("trials") = static_cast<double>(effort.trials),
                            Rcpp::Named("stop") = stop,
                            Rcpp::Named("smallest_share") = effort.smallest_share);
}

// NULL if the threshold was given. The noise is that of a typical row. A row's width is `intercept`
// plus `slopes` times its predictors less their `origin`, kept within `limits`.
SEXP describe_noise(const std::optional<ransac::Mixture>& mixture, const ransac::Band& band,
                    const std::vector<ransac::Column>& columns) {
  if (!mixture) return R_NilValue;
  const ransac::Noise& noise = mixture->noise;
  const double stretch = noise.typical_stretch();
  Rcpp::RObject width;
  if (!band.widths.empty()) {
    std::vector<double> slopes = noise.trend.coefficients;
    std::vector<double> origins;
    for (Index i = 0; i < slopes.size(); ++i) {
      slopes[i] *= columns[i].factor * noise.growth / stretch;
      origins.push_back(columns[i].origin);
    }
    width = Rcpp::List::create(
        Rcpp::Named("intercept") = (1 + noise.growth * noise.trend.shift) / stretch,
        Rcpp::Named("slopes") = slopes, Rcpp::Named("origin") = origins,
        Rcpp::Named("limits") = std::vector{1 / stretch, (1 + noise.growth) / stretch});
  }
  return Rcpp::List::create(
      Rcpp::Named("mode") = noise.mode * stretch,
      Rcpp::Named("scales") = std::vector{noise.left * stretch, noise.right * stretch},
      Rcpp::Named("tail_freedom") = noise.tail_freedom,
      Rcpp::Named("reach") = std::vector{band.below, band.above}, Rcpp::Named("width") = width,
      Rcpp::Named("has_background") = mixture->has_outliers(),
      Rcpp::Named("freedom") = mixture->freedom,
      Rcpp::Named("rival") =
          Rcpp::List::create(Rcpp::Named("chance") = mixture->rival.chance,
                             Rcpp::Named("scale") = mixture->rival.scale,
                             Rcpp::Named("tail_freedom") = mixture->rival.tail_freedom));
}

// `blocks` holds the predictors as vectors or matrices, with NULL for the intercept.
ransac::Design as_design(const Rcpp::List& blocks, SEXP y) {
  ransac::Design design;
  design.rows = static_cast<Index>(Rf_xlength(y));
  for (SEXP block : blocks) {
    if (Rf_isNull(block) != 0) {
      design.columns.emplace_back();
      continue;
    }
    const MatrixView view = as_view(block);
    for (Index col = 0; col < view.cols; ++col) design.columns.push_back({view.column(col)});
  }
  design.columns.push_back({REAL_RO(y)});
  return design;
}

// `family` is the list from core_family() in R.
ransac::Family as_family(const Rcpp::List& family) {
  using Link = ransac::Family::Link;
  using Variance = ransac::Family::Variance;
  return {named<Link>(family["link"], {{"log", Link::kLog},
                                       {"power", Link::kPower},
                                       {"logit", Link::kLogit},
                                       {"probit", Link::kProbit},
                                       {"cloglog", Link::kCloglog},
                                       {"cauchit", Link::kCauchit}}),
          Rcpp::as<double>(family["power"]),
          named<Variance>(family["variance"], {{"constant", Variance::kConstant},
                                               {"mu", Variance::kMean},
                                               {"mu^2", Variance::kSquare},
                                               {"mu^3", Variance::kCube},
                                               {"mu(1-mu)", Variance::kBinomial},
                                               {"negative binomial", Variance::kNegativeBinomial}}),
          Rcpp::as<double>(family["theta"]),
          Rcpp::as<double>(family["least_scale"]),
          Rcpp::as<bool>(family["is_binary"])};
}

// `rows` is a list of the `response`, the `weights`, and a function to `evaluate` the curve. That
// gives the values and then the gradient in one vector, or NULL.
ransac::Curve as_curve(const Rcpp::List& rows, Index parameters) {
  const auto count = static_cast<Index>(Rf_xlength(rows["response"]));
  const Rcpp::Function evaluate(static_cast<SEXP>(rows["evaluate"]));
  return {count, REAL_RO(rows["response"]), doubles_or_null(rows["weights"]),
          [=](const double* at, double* out) {
            const Rcpp::RObject found = evaluate(Rcpp::NumericVector(at, at + parameters));
            const Index size = count * (1 + parameters);
            if (static_cast<Index>(Rf_xlength(found)) == size)
              std::copy_n(REAL_RO(found), size, out);
          }};
}

ransac::Form as_form(SEXP name) {
  using ransac::Form;
  return named<Form>(
      name,
      {{"flat", Form::kFlat}, {"line in space", Form::kLineInSpace}, {"round", Form::kRound}});
}

// The user's model stays in R. A hypothesis is its residuals, then the number under which R filed
// it. Only the main thread may use this class.
class FunctionModel : public ransac::Model {
 public:
  FunctionModel(const Rcpp::List& model, Index sample_size)
      : fit_rows_(static_cast<SEXP>(model["fit_rows"])),
        rounding_(Rcpp::as<double>(model["rounding"])),
        predictors_(as_design(model["blocks"], model["zeros"])) {
    if (predictors_.terms() > 0) ransac::standardise(predictors_, predictors_);
    shape_.rows = predictors_.rows;
    shape_.sample_size = shape_.parameters = sample_size;
    shape_.hypothesis_size = shape_.rows + 1;
    shape_.trial_cycles = 1e5;
  }

  bool propose(Row* sample, Random* /*spare*/, double* hypothesis) const override {
    return fit(Rows(sample, sample + shape_.sample_size), hypothesis);
  }

  void screen(const double* hypotheses, Index rows, double* out) const override {
    for (Index lane = 0; lane < simd::kGroup; ++lane) {
      const double* residuals = hypotheses + lane * shape_.hypothesis_size;
      for (Index i = 0; i < rows; ++i)
        out[i * simd::kGroup + lane] = residuals[i * shape_.rows / rows];
    }
  }

  void residuals(const ransac::Hypothesis& hypothesis, double* out) const override {
    std::copy_n(hypothesis.begin(), shape_.rows, out);
  }

  bool refit(const ransac::Marks& members, ransac::Hypothesis& hypothesis) const override {
    return fit(ransac::marked_rows(members), hypothesis.data());
  }

  double rounding(const ransac::Hypothesis& /*hypothesis*/) const override { return rounding_; }

  const std::vector<ransac::Column>& columns() const { return predictors_.columns; }

  const ransac::Design* predictors() const override {
    return predictors_.terms() > 0 ? &predictors_ : nullptr;
  }

 private:
  bool fit(const Rows& rows, double* hypothesis) const {
    const Rcpp::RObject result = fit_rows_(to_row_numbers(rows));
    if (result.isNULL()) return false;
    std::copy_n(REAL_RO(result), shape_.hypothesis_size, hypothesis);
    return true;
  }

  Rcpp::Function fit_rows_;
  double rounding_;
  ransac::Design predictors_;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
double cpp_trials_needed(double sample_size, double inlier_share, double probability) {
  return ransac::trials_needed(sample_size, inlier_share, probability);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_ransac(const Rcpp::List& blocks, SEXP y, SEXP weights, const Rcpp::List& family,
                      const Rcpp::List& settings, const Rcpp::List& control) {
  ransac::Design design = as_design(blocks, y);
  const ransac::Family generalised = family.size() > 0 ? as_family(family) : ransac::Family();
  if (family.size() > 0) {
    design.family = &generalised;
    design.observed = REAL_RO(family["observed"]);
    design.offset = doubles_or_null(family["offset"]);
  }
  design.weights = doubles_or_null(weights);
  Runner runner = make_runner(control);
  const ransac::Regression fit = ransac::regress(
      design, as_index(settings["sample_size"]), as_options(settings),
      !Rcpp::as<bool>(settings["refine"]), Rcpp::as<bool>(settings["keep_trials"]), runner);
  std::vector<double> origins;
  for (Index term = 0; term < fit.coefficients.size(); ++term)
    origins.push_back(fit.columns[term].origin);
  const Rcpp::RObject noise = describe_noise(fit.mixture, fit.band, fit.columns);
  return Rcpp::List::create(Rcpp::Named("coefficients") = to_numeric(fit.coefficients),
                            Rcpp::Named("residuals") = to_numeric(fit.residuals),
                            Rcpp::Named("threshold") = fit.band.threshold,
                            Rcpp::Named("noise") = noise,
                            Rcpp::Named("effort") = describe_effort(fit.effort),
                            Rcpp::Named("consensus") = to_row_numbers(fit.consensus),
                            Rcpp::Named("sample_size") = static_cast<double>(fit.sample_size),
                            Rcpp::Named("origin") = to_numeric(origins),
                            Rcpp::Named("trial_samples") = to_row_numbers(fit.trial_samples),
                            Rcpp::Named("trial_coefficients") = to_numeric(fit.trial_coefficients),
                            Rcpp::Named("trial_inliers") = to_numeric(fit.trial_inliers));
}

// Returns an empty list if no sample could be fitted.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_ransac_curve(const Rcpp::List& sample, const Rcpp::List& all,
                            const Rcpp::List& starts, const Rcpp::List& settings,
                            const Rcpp::List& control) {
  const auto from = Rcpp::as<std::vector<ransac::Hypothesis>>(starts);
  Runner runner = make_runner(control);
  const ransac::CurveFit fit =
      ransac::fit_curve(as_curve(sample, from[0].size()), as_curve(all, from[0].size()), from,
                        as_index(settings["sample_size"]), as_options(settings), runner);
  const ransac::Outcome& outcome = fit.outcome;
  if (outcome.hypothesis.empty()) return {};
  const Rcpp::RObject noise = describe_noise(outcome.mixture, outcome.band, fit.columns);
  return Rcpp::List::create(Rcpp::Named("coefficients") = to_numeric(outcome.hypothesis),
                            Rcpp::Named("pilot") = to_numeric(fit.pilot),
                            Rcpp::Named("threshold") = outcome.band.threshold,
                            Rcpp::Named("noise") = noise,
                            Rcpp::Named("effort") = describe_effort(outcome.effort));
}

// The figure is empty if no sample could be fitted.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_ransac_shape(SEXP form, SEXP points, double shift, double step,
                            const Rcpp::List& settings, const Rcpp::List& control) {
  Runner runner = make_runner(control);
  const ransac::Outcome outcome = ransac::find_shape(as_form(form), as_view(points), {shift, step},
                                                     as_options(settings), runner);
  const Rcpp::RObject noise = describe_noise(outcome.mixture, outcome.band, {});
  return Rcpp::List::create(Rcpp::Named("figure") = to_numeric(outcome.hypothesis),
                            Rcpp::Named("threshold") = outcome.band.threshold,
                            Rcpp::Named("noise") = noise,
                            Rcpp::Named("effort") = describe_effort(outcome.effort));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_shape_distances(SEXP form, SEXP figure, SEXP points) {
  const MatrixView view = as_view(points);
  Rcpp::NumericVector distances = Rcpp::no_init(static_cast<R_xlen_t>(view.rows));
  ransac::kernels().shape_distances(as_form(form), ransac::as_figure(REAL_RO(figure)), view,
                                    view.rows, distances.begin());
  return distances;
}

// Returns an empty list if no sample could be fitted.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_ransac_custom(const Rcpp::List& functions, const Rcpp::List& settings,
                             const Rcpp::List& control) {
  const FunctionModel model(functions, as_index(settings["sample_size"]));
  Runner runner = make_runner(control);
  ransac::Outcome outcome = ransac::search(model, model, as_options(settings), runner);
  if (outcome.hypothesis.empty()) return {};
  ransac::Consensus best(model, outcome.hypothesis);
  best.settle(model, outcome.band);
  const Rcpp::RObject noise = describe_noise(outcome.mixture, outcome.band, model.columns());
  return Rcpp::List::create(Rcpp::Named("model") = best.hypothesis.back(),
                            Rcpp::Named("threshold") = outcome.band.threshold,
                            Rcpp::Named("noise") = noise,
                            Rcpp::Named("effort") = describe_effort(outcome.effort));
}
