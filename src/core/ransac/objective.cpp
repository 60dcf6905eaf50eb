#include "core/ransac/objective.h"

#include "core/ransac/bend.h"

namespace oddpoint::ransac {
namespace {

// The rows that owe the margin against misfit.
double margin_rows(const Standards& standards, double rows) {
  const double least = standards.shows_misfit ? std::min(rows, kFewRows) : 0;
  return standards.owes_margin ? std::max(rows - kFewRows, least) : 0;
}

}  // namespace

Objective::Objective(const Model& model, const Evidence& evidence, const Consensus& reference,
                     const Standards& standards)
    : MixtureFitter(model, evidence, reference),
      standards_(standards),
      may_be_skewed_(evidence.is_signed && !model.shape().knows_skew),
      parameters_(static_cast<double>(model.shape().parameters)),
      price_(kPrice + std::log(total()) / 2),
      margin_rows_(margin_rows(standards, total())) {
  if (model.predictors() == nullptr) return;
  onto_predictors_.emplace(*model.predictors(), reference.members);
  parameters_ = std::min(parameters_, static_cast<double>(model.predictors()->terms()));
}

double Objective::price(const Mixture& mixture) const {
  const Noise& noise = mixture.noise;
  const double for_slopes = price_ * std::max(parameters_ - 1, 1.0);  // one for each predictor
  return (noise.is_skewed ? price_ : 0) + (noise.tail_freedom < kInfinity ? price_ : 0) +
         (noise.growth > 0 ? for_slopes : 0);
}

double Objective::value(const Mixture& mixture) const {
  const double share = std::max(1 - mixture.inliers / total(), 0.0);  // of outliers
  // In a small sample, some narrow band is always crowded by chance. In a large one, some rows
  // always depart from the model.
  const double against_chance = standards_.owes_margin ? kFewRows * std::pow(share, 3) : 0;
  const double against_misfit = kMargin * margin_rows_ * share * (1 - share);
  return mixture.likelihood - price(mixture) - std::hypot(against_chance, against_misfit);
}

double Objective::doubt(const Candidate& candidate, const Mixture& rival) const {
  // A few outliers may be the tail of the noise, above all if it has shown that it is not normal.
  // One row is no tail, and a small sample is taken to be normal.
  const double outliers = std::max(total() - candidate.mixture.inliers - 1, 0.0);
  const double rival_prices = std::min(kDoubt * outliers / std::pow(total(), 1.5), kMostDoubt);
  const double as_tail = (price_ * std::min(outliers / 3, 1.0) * (1 - outliers / total()) +
                          rival_prices * price(rival)) *
                         std::min(2 * margin_rows_ / kFewRows, 1.0);
  if (!onto_predictors_) return as_tail;

  // Outliers that the predictors can predict may be a bend that the formula lacks.
  const Consensus& fit = candidate.fit;
  Buffer is_outlier(fit.rows);
  for (Index row = 0; row < fit.rows; ++row) is_outlier[row] = is_marked(fit.members, row) ? 0 : 1;
  const auto count = static_cast<double>(onto_predictors_->size());
  const double share = 1 - static_cast<double>(fit.size) / count;
  const double unexplained = count * share - onto_predictors_->fit(is_outlier).explained;
  const double adjusted_r_squared = 1 - unexplained / (count - parameters_) / (share * (1 - share));
  return as_tail + margin_rows_ * share * std::max(0.0, adjusted_r_squared);
}

bool Objective::is_tangent(const Candidate& candidate) const {
  // In a small sample, a cubic can reach any row.
  if (!onto_predictors_ || margin_rows_ == 0 || total() <= kFewRows) return false;
  const Miss miss = miss_of_bend(onto_predictors_->design(), candidate.fit, rows());
  // Without noise, no cubic is exact, but it still removes nearly all of the outliers' residuals.
  return miss.after < std::max(candidate.mixture.noise.typical_scale(), kSameFit * miss.before);
}

void Objective::free_noise(Candidate& candidate, double scale) {
  Mixture& best = candidate.mixture;
  maximise(candidate.fit, best);
  if (onto_predictors_ && !standards_.is_normal && !standards_.is_even)
    best.noise.trend = learn_spread_trend(*onto_predictors_, candidate.fit, kBroader * scale);
  // The margin stays out of this comparison, or noise would grow tails to swallow outliers.
  const auto merit = [&](const Mixture& one) { return one.likelihood - price(one); };
  for (double before = -kInfinity; !standards_.is_normal && merit(best) > before;) {
    const Mixture current = best;
    before = merit(current);
    const auto attempt = [&](auto freedom, auto setting) {
      Mixture next = current;
      next.noise.*freedom = setting;
      const bool is_at_rest = maximise(candidate.fit, next, kFewSteps);
      // A freedom that has not begun to earn its price by now never will.
      if (kFewSteps * (next.likelihood - current.likelihood) < price(next) - price(current)) return;
      if (!is_at_rest) maximise(candidate.fit, next);
      if (merit(next) > merit(best)) best = next;
    };
    const Noise& noise = current.noise;
    if (may_be_skewed_ && !noise.is_skewed) attempt(&Noise::is_skewed, true);
    for (const double freedom : kTailFreedoms) {
      if (freedom < noise.tail_freedom) attempt(&Noise::tail_freedom, freedom);
    }
    if (noise.growth == 0 && !noise.trend.coefficients.empty())
      attempt(&Noise::growth, kTieTolerance);
  }
  candidate.value = value(best);
}

}  // namespace oddpoint::ransac
