#include "core/ransac/generalised_model.h"

#include <cmath>

#include "core/columns/order_statistics.h"
#include "core/columns/step.h"
#include "core/ransac/kernels.h"

namespace oddpoint::ransac {
namespace {

// The stopping rule of glm().
constexpr double kDevianceTolerance = 1e-8;
constexpr double kDevianceFloor = 0.1;
constexpr int kMostIterations = 25;

// A deviance is a difference of near-equal terms, so its root keeps about half the digits.
constexpr double kDevianceRounding = 1e-7;

// Less deviance than this is left only if the fit predicts every 0 and 1 with certainty.
constexpr double kSeparated = 1e-3;

}  // namespace

GeneralisedModel::GeneralisedModel(const Design& design, Runner& runner, Index parameters)
    : LinearModel(design, runner, parameters),
      family_(*design.family),
      runner_(runner),
      precisions_(design.rows),
      residuals_(design.rows),
      working_response_(design.rows),
      working_weights_(design.rows) {
  linearise(nullptr);
  for (Index row = 0; row < design.rows; ++row) {
    const double prior = design.weights == nullptr ? 1 : design.weights[row];
    precisions_[row] = std::sqrt(working_weights_[row] / prior);
  }
  const double unit = design.response().factor;
  if (family_.least_scale > 0) shape_.step = 2 * family_.least_scale * unit;
  // The weight of a 0 or a 1 says how often it was seen, and not how precisely.
  if (family_.is_binary) shape_.weights = nullptr;

  const double typical = std::max(std::abs(median(design.observed, design.rows)), kEpsilon);
  using Variance = Family::Variance;
  const double power = family_.variance == Variance::kConstant ? 0
                       : family_.variance == Variance::kSquare ? 2
                       : family_.variance == Variance::kCube   ? 3
                                                               : 1;
  shape_.knows_skew = power > 1;
  typical_deviation_ = std::pow(typical, power / 2);
  rounding_ = kDevianceRounding * typical / typical_deviation_ * unit;
}

void GeneralisedModel::linearise(const Hypothesis* hypothesis) const {
  const Design& all = design();
  const Column& linked = all.response();
  double* fitted = working_response_.data();
  if (hypothesis != nullptr) all.residuals(hypothesis->data(), 0, fitted, runner_);
  const double unit = 1 / linked.factor;
  constexpr Index kRun = 256;
  runner_.run_ranges(ceil_div(all.rows, kRun), 20 * kRun, [&](Index begin, Index end) {
    std::array<double, kRun> eta{}, steps{};
    for (Index first = begin * kRun; first < end * kRun; first += kRun) {
      const Index count = std::min(kRun, all.rows - first);
      for (Index i = 0, row = first; i < count; ++i, ++row) {
        fitted[row] =
            hypothesis == nullptr ? linked.values[row] : linked.origin - fitted[row] * unit;
        eta[i] = fitted[row] + (all.offset == nullptr ? 0 : all.offset[row]);
      }
      kernels().working_values(
          family_, {count, all.observed + first, eta.data(), &residuals_[first], steps.data(),
                    &working_weights_[first]});
      for (Index i = 0, row = first; i < count; ++i, ++row) {
        fitted[row] += steps[i];
        if (all.weights != nullptr) working_weights_[row] *= all.weights[row];
      }
    }
  });
}

double GeneralisedModel::deviance(const Marks& members) const {
  const double* weights = design().weights;
  double total = 0;
  for_each_marked(members, [&](Index row) {
    total += residuals_[row] * residuals_[row] * (weights == nullptr ? 1 : weights[row]);
  });
  return total;
}

// Trials are only ranked, and for that the first-order residuals will do.
void GeneralisedModel::screen(const double* hypotheses, Index rows, double* out) const {
  LinearModel::screen(hypotheses, rows, out);
  for (Index row = 0; row < rows; ++row) {
    for (Index lane = 0; lane < simd::kGroup; ++lane)
      out[row * simd::kGroup + lane] *= precisions_[row];
  }
}

void GeneralisedModel::residuals(const Hypothesis& hypothesis, double* out) const {
  linearise(&hypothesis);
  const double unit = design().response().factor;
  for (Index row = 0; row < shape_.rows; ++row) out[row] = residuals_[row] * unit;
}

bool GeneralisedModel::refit(const Marks& members, Hypothesis& hypothesis) const {
  Design working = design();
  working.columns.back().values = working_response_.data();
  working.weights = working_weights_.data();
  const bool is_cold =
      std::all_of(hypothesis.begin(), hypothesis.end(), [](double value) { return value == 0; });
  Hypothesis current = hypothesis;
  linearise(is_cold ? nullptr : &current);
  double least = is_cold ? kInfinity : deviance(members);
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    Hypothesis next = Factoriser(working).factorise(members, runner_).coefficients();
    const double slack = kDevianceTolerance * (least + kDevianceFloor);
    // A step that overshoots, or leads to an impossible mean, is halved.
    double reached = kNaN;
    for (int halving = 0; halving < kMostIterations; ++halving) {
      linearise(&next);
      reached = deviance(members);
      if (reached <= least + slack) break;
      for (Index term = 0; term < next.size(); ++term)
        next[term] = (next[term] + current[term]) / 2;
    }
    if (!(reached <= least + slack)) break;
    current = std::move(next);
    const double gain = std::exchange(least, reached) - reached;
    if (gain < kDevianceTolerance * (reached + kDevianceFloor)) break;
  }
  // Rows that a line separates into 0 and 1 agree with it however steep it is, so they prove
  // nothing.
  const bool is_separated =
      family_.is_binary && least < kSeparated && count_marked(members) < shape_.rows;
  if (is_separated || !(least < kInfinity)) return false;
  hypothesis = std::move(current);
  return true;
}

double GeneralisedModel::response_step() const {
  if (shape_.step) return 0;
  return recording_step(design().observed, shape_.rows) / typical_deviation_ *
         design().response().factor;
}

}  // namespace oddpoint::ransac
