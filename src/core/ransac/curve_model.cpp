#include "core/ransac/curve_model.h"

#include <Eigen/Cholesky>
#include <map>

#include "core/columns/order_statistics.h"
#include "core/columns/step.h"
#include "core/eigen_maps.h"

namespace oddpoint::ransac {
namespace {

// A trial only has to come near, since the best ones are refitted.
constexpr int kStepsPerTrial = 5;
// With half the rows bad and four parameters, this many samples hold about four clean ones.
constexpr int kPilotTrials = 64;
// A fit has converged when a step promises to gain less than this share of the sum of squares.
constexpr double kLeastGain = 1e-7;
// The damping of the first step, and the factor by which it changes, as Marquardt (1963) has them.
constexpr double kFirstDamping = 0.01;
constexpr double kDampingFactor = 10;
// A parameter of a curve bends only a part of it, and so lines up fewer rows by chance than a
// slope.
constexpr double kRowsPerCurveParameter = 4;
// A gradient by differences leaves a fit this share of the response short of exact.
constexpr double kCurveRounding = 1e-9;
// Evaluations are kept, up to this many numbers.
constexpr Index kMostKept = 1000000;

class CurveModel : public Model {
 public:
  CurveModel(const Curve& curve, const std::vector<Hypothesis>& starts, Index sample_size)
      : curve_(curve), starts_(starts), pilot_values_(curve.rows, 0.0) {
    shape_.rows = curve.rows;
    shape_.parameters = shape_.hypothesis_size = starts[0].size();
    shape_.sample_size = std::max(sample_size, shape_.parameters);
    shape_.weights = curve.weights;
    shape_.trial_cycles = 1e5;
    design_ = {{{}, {pilot_values_.data()}, {curve.response}}, nullptr, curve.rows};
    Buffer sizes(curve.rows);
    for (Index row = 0; row < curve.rows; ++row) sizes[row] = std::abs(curve.response[row]);
    rounding_ = kCurveRounding * quantiles(sizes.data(), curve.rows, {kMost})[0];
  }

  // Sets the predictor, which the caller then standardises.
  Design& follow(const Hypothesis& pilot) {
    std::copy_n(evaluate(pilot).column(0), shape_.rows, pilot_values_.data());
    for (double& value : pilot_values_) value = std::isfinite(value) ? value : 0;
    return design_;
  }

  // The samples take turns among the starts, so that one poor start spoils only some trials.
  bool propose(Row* sample, Random* /*spare*/, double* hypothesis) const override {
    const Rows rows(sample, sample + shape_.sample_size);
    Hypothesis fit = starts_[std::accumulate(rows.begin(), rows.end(), Index{0}) % starts_.size()];
    if (!(descend(rows, fit, kStepsPerTrial) < kInfinity)) return false;
    std::copy(fit.begin(), fit.end(), hypothesis);
    return true;
  }

  void screen(const double* hypotheses, Index rows, double* out) const override {
    Buffer values(shape_.rows);
    for (Index lane = 0; lane < simd::kGroup; ++lane) {
      const double* first = hypotheses + lane * shape_.parameters;
      residuals({first, first + shape_.parameters}, values.data());
      for (Index row = 0; row < rows; ++row) out[row * simd::kGroup + lane] = values[row];
    }
  }

  void residuals(const Hypothesis& hypothesis, double* out) const override {
    const double* values = evaluate(hypothesis).column(0);
    for (Index row = 0; row < shape_.rows; ++row) out[row] = curve_.response[row] - values[row];
  }

  // A hypothesis of zeros tries every start.
  bool refit(const Marks& members, Hypothesis& hypothesis) const override {
    const Rows rows = marked_rows(members);
    double least = kInfinity;
    const bool is_cold = hypothesis == Hypothesis(hypothesis.size());
    for (Hypothesis fit : is_cold ? starts_ : std::vector<Hypothesis>{hypothesis}) {
      const double squares = descend(rows, fit, kMostRounds);
      if (!(squares < (1 - kSameFit * kSameFit) * least)) continue;
      least = squares;
      hypothesis = fit;
    }
    return least < kInfinity;
  }

  double rounding(const Hypothesis& /*hypothesis*/) const override { return rounding_; }
  const Design* predictors() const override { return &design_; }
  const double* response() const override { return curve_.response; }
  double response_step() const override { return recording_step(curve_.response, curve_.rows); }

 private:
  // Least squares around one hypothesis, as far as the gradient tells.
  struct Tangent {
    double squares = kInfinity;
    Eigen::MatrixXd products;
    Eigen::VectorXd slopes;
    Eigen::VectorXd reach;  // how much each parameter moves the curve, on all rows
  };

  // The curve's values, or NaN, and then its gradient. An evaluation is dear, and the search often
  // comes back to a hypothesis.
  const Matrix& evaluate(Hypothesis hypothesis) const {
    const bool is_finite =
        Eigen::VectorXd::Map(hypothesis.data(), signed_size(hypothesis.size())).allFinite();
    if (!is_finite) hypothesis.clear();
    if (kept_.size() * shape_.rows * (1 + shape_.parameters) > kMostKept) kept_.clear();
    const auto [place, is_new] =
        kept_.try_emplace(hypothesis, shape_.rows, 1 + shape_.parameters, kNaN);
    if (is_new && is_finite) curve_.evaluate(hypothesis.data(), place->second.column(0));
    return place->second;
  }

  Tangent tangent(const Rows& rows, const Eigen::VectorXd& parameters) const {
    const Matrix& found = evaluate({parameters.data(), parameters.data() + parameters.size()});
    const double* values = found.column(0);
    const auto gradient = map(found.view()).rightCols(parameters.size());
    const Eigen::MatrixXd all = gradient.array().isFinite().select(gradient, 0);
    Eigen::VectorXd roots = Eigen::VectorXd::Zero(all.rows());
    Eigen::VectorXd residuals = roots;
    for (const Row row : rows) {
      roots[row] = curve_.weights == nullptr ? 1 : std::sqrt(curve_.weights[row]);
      residuals[row] = roots[row] * (curve_.response[row] - values[row]);
    }
    const Eigen::MatrixXd weighted = roots.asDiagonal() * all;
    const double share = roots.squaredNorm() / static_cast<double>(shape_.rows);
    return {residuals.squaredNorm(), weighted.transpose().lazyProduct(weighted),
            weighted.transpose().lazyProduct(residuals), share * all.colwise().squaredNorm()};
  }

  // Levenberg and Marquardt's method. A step is damped by how far it moves the curve on all rows,
  // so that a sample from a plateau cannot send the rest of the curve away. Returns the sum of
  // squares.
  double descend(const Rows& rows, Hypothesis& fit, int steps) const {
    Eigen::Map<Eigen::VectorXd> parameters(fit.data(), signed_size(fit.size()));
    Tangent here = tangent(rows, parameters);
    double damping = kFirstDamping;
    for (; steps > 0 && here.squares < kInfinity; --steps) {
      Eigen::MatrixXd damped = here.products;
      damped.diagonal() += damping * here.reach;
      const Eigen::VectorXd change = damped.ldlt().solve(here.slopes);
      if (!(change.dot(here.slopes) >
            kLeastGain * std::min(1.0, kFirstDamping / damping) * here.squares) ||
          here.squares < kEpsilon * rounding_ * rounding_)
        break;
      Tangent next = tangent(rows, parameters + change);
      const bool is_better = next.squares < here.squares;
      damping *= is_better ? 1 / kDampingFactor : kDampingFactor;
      if (!is_better) continue;
      parameters += change;
      here = std::move(next);
    }
    return here.squares;
  }

  const Curve& curve_;
  const std::vector<Hypothesis>& starts_;
  Buffer pilot_values_;
  Design design_;
  double rounding_ = 0;
  mutable std::map<Hypothesis, Matrix> kept_;
};

// Outliers spoil the starting values too. So the last start moves to each trial that brings the
// nearest half of the rows nearer than any before it.
void improve_last_start(const Model& model, std::vector<Hypothesis>& starts, Runner& runner) {
  const Model::Shape& shape = model.shape();
  const Index half = std::min(shape.rows / 2 + 1, shape.rows);
  const auto misfit = [&](const Hypothesis& hypothesis) {
    Buffer sizes = Consensus(model, hypothesis).residuals;
    sizes.resize(shape.rows);
    for (double& size : sizes) size = std::min(kLargest, std::abs(size));
    std::nth_element(sizes.data(), sizes.data() + half - 1, sizes.data() + shape.rows);
    return std::accumulate(sizes.data(), sizes.data() + half, 0.0);
  };
  const Sampler sampler(shape, false);
  Rows sample(shape.sample_size);
  Hypothesis trial(shape.parameters);
  double least = misfit(starts.back());
  for (int i = 0; i < kPilotTrials; ++i) {
    runner.poll();
    Random random(1, static_cast<Index>(i));
    sampler.draw(random, sample.data());
    if (!model.propose(sample.data(), nullptr, trial.data())) continue;
    const double found = misfit(trial);
    if (found < least) starts.back() = trial;
    least = std::min(least, found);
  }
}

}  // namespace

CurveFit fit_curve(const Curve& sample, const Curve& all, std::vector<Hypothesis> starts,
                   Index sample_size, Options options, Runner& runner) {
  options.standards.least.rows_per_parameter = kRowsPerCurveParameter;
  // Curves are fitted to precise data, in which even a few rows show that the formula is not exact.
  options.standards.shows_misfit = true;
  // Noise that is known to be even was learnt by an earlier search, whose fit is the last start.
  const bool needs_pilot = !options.standards.is_even;
  if (needs_pilot) starts.push_back(starts[0]);
  CurveModel sample_model(sample, starts, sample_size);
  CurveModel model(all, starts, sample_size);
  if (needs_pilot) improve_last_start(sample_model, starts, runner);
  standardise(model.follow(starts.back()), sample_model.follow(starts.back()));

  Outcome outcome = search(sample_model, model, options, runner);
  if (outcome.hypothesis.empty()) return {};
  Consensus best(model, outcome.hypothesis);
  best.settle(model, outcome.band);
  outcome.hypothesis = best.hypothesis;
  return {std::move(outcome), starts.back(), model.predictors()->columns};
}

}  // namespace oddpoint::ransac
