#include "core/ransac/noise.h"

#include "core/columns/order_statistics.h"
#include "core/distributions.h"
#include "core/ransac/tuning.h"

namespace oddpoint::ransac {
namespace {

// Where the first wide gap after `start` ends, among the scores within the band.
double end_of_tail(const Consensus& fit, const Band& band, double start) {
  std::vector<double> scores;
  for (Index row = 0; row < fit.rows; ++row) {
    const double score = band.score(row, fit.residuals[row]);
    if (kWidestStep * score > start && score < band.threshold) scores.push_back(score);
  }
  std::sort(scores.begin(), scores.end());
  double end = start;
  for (const double score : scores) {
    if (score > end) break;
    end = kWidestStep * score;
  }
  return std::min(end, band.threshold);
}

}  // namespace

Buffer SpreadTrend::positions(const Model& model) const {
  Buffer values = model.predictors()->fitted(coefficients);
  for (double& value : values) value = std::clamp(shift + value, 0.0, 1.0);
  return values;
}

SpreadTrend learn_spread_trend(const Projection& onto_predictors, const Consensus& fit,
                               double cap) {
  Buffer sizes(fit.rows);
  for (Index row = 0; row < sizes.size(); ++row)
    sizes[row] = std::min(1.0, std::abs(fit.residuals[row]) / cap);
  Hypothesis coefficients = onto_predictors.fit(sizes).coefficients;

  // The range is that of the members, less their extremes, or leverage points could take it all.
  Buffer fitted = onto_predictors.design().fitted(coefficients);
  Index count = 0;
  for_each_marked(fit.members, [&](Index row) { fitted[count++] = fitted[row]; });
  const std::vector<double> at =
      quantiles(fitted.data(), count, {kMostChance, 0.5, 1 - kMostChance});
  const double range = at[2] - at[0];
  if (!(range > kTieTolerance)) return {};
  for (double& coefficient : coefficients) coefficient /= range;
  return {coefficients, -at[0] / range, (at[1] - at[0]) / range};
}

double Noise::typical_scale() const {
  return std::hypot(left, right) / std::sqrt(2.0) * typical_stretch() * (1 + 1 / tail_freedom);
}

double Noise::peak() const {
  if (tail_freedom == kInfinity) return 1 / std::sqrt(2 * kPi);
  return std::tgamma((tail_freedom + 1) / 2) / std::tgamma(tail_freedom / 2) /
         std::sqrt(tail_freedom * kPi);
}

void Noise::multiply(double factor) {
  mode *= factor;
  left *= factor;
  right *= factor;
}

Band Noise::band(const Model& model, const Consensus& fit, double inliers,
                 bool has_outliers) const {
  const auto parameters = static_cast<double>(model.shape().parameters);
  // A scale that was estimated from few rows makes even normal noise a t distribution.
  const double residual_freedom = std::max(inliers - parameters, 2.0);
  const double freedom = std::min(tail_freedom, residual_freedom);
  Band result{0, 1, 1, widths(model)};
  const auto reach_to = [&](double scales) {
    scales *= std::sqrt(1 + parameters / inliers);  // the fit has an error of its own
    const double below = std::max(scales * left - mode, left);
    const double above = std::max(scales * right + mode, right);
    result.threshold = (below + above) / 2 * typical_stretch();
    result.below = 2 * below / (below + above);
    result.above = 2 * above / (below + above);
    return static_cast<double>(count_marked(fit.within(result)));
  };

  // The band ends where noise is rare. It ends sooner if the strips beside it are so crowded that
  // outliers become the likelier kind of row.
  double reach = t_quantile(kLeastChance, freedom);
  if (has_outliers) {
    const double least = t_quantile(kMostChance, residual_freedom);
    const double inside = reach_to(least);
    const double crowding = (reach_to(2 * reach) - inside) / (2 * (2 * reach - least));
    const double log_odds = std::log(std::min(1.0, crowding / (inside * peak())));
    reach =
        std::clamp(std::sqrt(freedom * std::expm1(-2 * log_odds / (freedom + 1))), least, reach);
  }
  reach_to(reach);
  // A heavy tail is learnt from its first few rows, and says little about what lies far beyond.
  if (tail_freedom < kInfinity) {
    const double start = result.threshold * t_quantile(kMostChance, freedom) / reach;
    result.threshold = end_of_tail(fit, result, start);
  }
  return result;
}

Buffer Noise::widths(const Model& model) const {
  if (growth == 0) return {};
  Buffer values = trend.positions(model);
  const double inverse = 1 / typical_stretch();
  for (double& value : values) value = (1 + growth * value) * inverse;
  return values;
}

}  // namespace oddpoint::ransac
