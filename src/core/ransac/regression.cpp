#include "core/ransac/regression.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/ransac/generalised_model.h"
#include "core/ransac/rare_levels.h"
#include "core/ransac/sampling.h"
#include "core/ransac/textbook.h"

namespace oddpoint::ransac {
namespace {

// A large model needs more rows to search than a small one.
constexpr Index kSearchRowsPerTerm = 40;
// These pin the noise's scale to half a percent.
constexpr Index kNoiseRows = 32768;

// Rounding error grows with a row's size. So where the threshold is at that level, the largest
// inlier sets it.
void allow_for_large_rows(const LinearModel& model, Band& band, Consensus& best) {
  const Design& design = model.design();
  if (band.threshold > kClearOfRounding * model.rounding(best.hypothesis)) return;
  band = {band.threshold};
  for (Index row = 0; row < design.rows; ++row) {
    const double size = std::abs(best.residuals[row]);
    if (size <= band.threshold) continue;
    double magnitude = std::abs(design.response()(row));
    for (Index term = 0; term < design.terms(); ++term)
      magnitude += std::abs(best.hypothesis[term] * design.columns[term](row));
    if (size <= LinearModel::kRounding * magnitude) band.threshold = 2 * size;
  }
  best.settle(model, band);
}

std::unique_ptr<LinearModel> model_of(const Design& design, Runner& runner, Index parameters) {
  if (design.family == nullptr) return std::make_unique<LinearModel>(design, runner, parameters);
  return std::make_unique<GeneralisedModel>(design, runner, parameters);
}

bool may_lack_levels(const LinearModel& model, const Rows& tied, const Consensus& fit) {
  return !tied.empty() || model.factorise(fit.members).kept().size() < model.design().terms();
}

// Rare levels are rescued by the linear residuals, in a band that is as wide for them. The fit to
// the inliers then starts afresh, so that its coefficients are those of glm().
void finish_generalised(const LinearModel& model, Band& band, const Rows& tied, Consensus& best,
                        Runner& runner) {
  const Design& design = model.design();
  const LinearModel linear(design, runner, model.shape().parameters);
  Band wider = band;
  wider.widths.resize(design.rows, 1.0);
  for (Index row = 0; row < design.rows; ++row) wider.widths[row] /= model.precision(row);
  for (int round = 0; round < kMostRounds && may_lack_levels(model, tied, best); ++round) {
    Consensus moved(linear, best.hypothesis);
    moved.members = best.members;
    if (!rescue_rare_levels(linear, wider, tied, moved, runner)) break;
    moved = Consensus(model, moved.hypothesis);
    moved.settle(model, band);
    if (moved.size <= best.size) break;
    best = std::move(moved);
  }
  std::optional<Consensus> afresh = fit_rows(model, best.members);
  if (!afresh) {
    // The inliers separate the classes, and so are no consensus.
    afresh = fit_rows(model, mark_all(design.rows));
    for (Index row = 0; afresh && row < design.rows; ++row)
      band.threshold = std::max(band.threshold, (1 + kSameFit) * std::abs(afresh->residuals[row]));
  }
  if (afresh) best = std::move(*afresh);
}

Consensus settle_on_all_rows(const LinearModel& model, Outcome& outcome, const Rows& tied,
                             Runner& runner) {
  const Design& design = model.design();
  Consensus best(model, outcome.hypothesis);
  Band& band = outcome.band;
  if (outcome.mixture) band.widths = outcome.mixture->noise.widths(model);
  if (outcome.mixture && design.family != nullptr && design.family->is_binary) {
    // The deviance of a 0 or a 1 is -2 log(its chance).
    const double least = std::sqrt(-2 * std::log(kMostChance)) * design.response().factor;
    band.threshold = std::max(band.threshold, least);
  }
  best.settle(model, band);
  if (design.family != nullptr) {
    finish_generalised(model, band, tied, best, runner);
    return best;
  }
  const bool may_lack = may_lack_levels(model, tied, best);
  for (int round = 0;
       may_lack && round < kMostRounds && rescue_rare_levels(model, band, tied, best, runner);
       ++round) {
    best.settle(model, band);
  }
  allow_for_large_rows(model, band, best);
  return best;
}

void to_user_units(const Design& design, const double* hypothesis, double* coefficients) {
  const Column& response = design.response();
  double shift = response.origin;
  for (Index term = 0; term < design.terms(); ++term) {
    coefficients[term] = hypothesis[term] * design.columns[term].factor / response.factor;
    shift -= coefficients[term] * design.columns[term].origin;
  }
  if (design.columns[0].values == nullptr) coefficients[0] += shift;
}

void record_trials(const LinearModel& model, const TrialLog& log, const Rows& searched,
                   const Band& band, Regression& result, Runner& runner) {
  const Design& design = model.design();
  const Index terms = design.terms();
  for (const Row row : log.samples) result.trial_samples.push_back(searched[row]);
  result.trial_coefficients.resize(log.hypotheses.size());
  for (Index first = 0; first < log.hypotheses.size(); first += terms) {
    Consensus trial(model, Hypothesis(&log.hypotheses[first], &log.hypotheses[first] + terms));
    trial.gather(band);
    result.trial_inliers.push_back(static_cast<double>(trial.size));
    to_user_units(design, trial.hypothesis.data(), &result.trial_coefficients[first]);
    runner.poll(static_cast<double>(first) / static_cast<double>(log.hypotheses.size()));
  }
}

void report(const LinearModel& model, Consensus best, Outcome outcome, Regression& result) {
  const Design& design = model.design();
  const Triangle triangle = model.factorise(best.members);
  Hypothesis coefficients(design.terms());
  to_user_units(design, best.hypothesis.data(), coefficients.data());
  result.coefficients.assign(design.terms(), kNaN);
  for (const Row term : triangle.kept()) result.coefficients[term] = coefficients[term];
  const double unit = 1 / design.response().factor;
  result.residuals = std::move(best.residuals);
  result.residuals.resize(design.rows);
  if (design.weights != nullptr) model.residuals(best.hypothesis, result.residuals.data());
  columns::kernels().rescale(result.residuals.data(), design.rows, 0, unit,
                             result.residuals.data());
  result.band = std::move(outcome.band);
  result.band.threshold *= unit;
  result.mixture = std::move(outcome.mixture);
  if (result.mixture) result.mixture->noise.multiply(unit);
  result.effort = outcome.effort;
}

}  // namespace

Regression regress(Design design, Index sample_size, Options options, bool is_textbook,
                   bool keep_trials, Runner& runner) {
  const Index count = std::max({kSearchRows, kSearchRowsPerTerm * design.terms(), 4 * sample_size});
  const auto [searched, noise_rows] = is_textbook
                                          ? SampledRows{first_rows(design.rows), {}}
                                          : sample_rows(design, count, kNoiseRows, options.seed);
  Matrix storage;
  Design sample = design.subset(searched, storage);
  const Rows tied = standardise(design, sample);
  const std::unique_ptr<LinearModel> sample_model = model_of(sample, runner, 0);
  sample_model->prepare_trials(sample_size);
  const Index parameters = sample_model->shape().parameters;
  Regression result;
  if (parameters == 0) return result;
  result.sample_size = sample_model->shape().sample_size;
  result.columns = design.columns;

  if (options.threshold) *options.threshold *= design.response().factor;
  TrialLog log;
  if (keep_trials) options.log = &log;
  const std::unique_ptr<const LinearModel> model = model_of(design, runner, parameters);
  Outcome outcome;
  std::optional<Consensus> best;
  if (is_textbook) {
    best = textbook_ransac(*sample_model, options, runner);
    if (!best) return result;
    outcome.band.threshold = std::max(*options.threshold, model->rounding(best->hypothesis));
    outcome.effort = {options.max_trials, Stop::kTrialLimit};
    result.consensus = marked_rows(best->members);
  } else {
    Matrix larger_storage;
    const bool is_sampled = noise_rows.size() < design.rows && !options.threshold;
    const Design larger = is_sampled ? design.subset(noise_rows, larger_storage) : design;
    const auto larger_model = is_sampled ? model_of(larger, runner, parameters) : nullptr;
    outcome = search(*sample_model,
                     sample.rows == design.rows ? *sample_model
                     : is_sampled               ? *larger_model
                                                : *model,
                     options, runner);
    if (outcome.hypothesis.empty()) return result;
    best = settle_on_all_rows(*model, outcome, tied, runner);
  }
  record_trials(*model, log, searched, outcome.band, result, runner);
  report(*model, std::move(*best), std::move(outcome), result);
  return result;
}

}  // namespace oddpoint::ransac
