#include "core/ransac/search.h"

#include "core/ransac/tuning.h"

namespace oddpoint::ransac {
namespace {

// A better fit may turn up and end the search early, so the trials grow by this factor at most.
constexpr double kGrowth = 8;

// The loop. It runs trials in ever larger batches, and after each lets `assess` pick the best so
// far and return its share of the rows.
template <class Assess>
Effort run_trials(const Model& model, const Options& options, Contest contest, Runner& runner,
                  const Assess& assess) {
  const Model::Shape& shape = model.shape();
  const auto rows = static_cast<double>(shape.rows);
  const auto limit = static_cast<double>(options.max_trials);
  const auto needed_for = [&](double share) {
    return trials_needed(static_cast<double>(shape.sample_size), share, options.probability);
  };
  const double smallest =
      options.inlier_share.value_or(options.standards.least.among(model, rows) / rows);
  const double samples = sample_count(shape.rows, shape.sample_size);
  const bool is_exhaustive = is_quick_to_exhaust(shape) && samples <= limit;
  Trials trials(model, contest, is_exhaustive, options.seed, options.log);

  const double affordable = std::max(kTrialCycles / shape.trial_cycles, kFirstBatch);
  // The first batch is enough for a plane. Larger models get more trials as the results call for.
  const double for_a_plane = trials_needed(3, kSmallestShare, options.probability);
  double goal = std::min({needed_for(smallest), for_a_plane, std::floor(affordable)});
  if (options.threshold) goal = kFirstBatch;
  if (is_exhaustive) goal = samples;
  while (true) {
    trials.run(static_cast<Index>(std::min(goal, limit)) - trials.done(), runner);
    const auto done = static_cast<double>(trials.done());
    const double share = assess(trials);
    if (is_exhaustive) return {trials.done(), Stop::kExhausted, smallest};

    // With a threshold, only a larger consensus could win. Without one, a smaller and tighter one
    // could too, and "few outliers" is just what a search that has missed it would report.
    const double for_found = needed_for(std::max(share, options.inlier_share.value_or(0)));
    const double for_smallest = options.threshold ? for_found : needed_for(smallest);
    double budget =
        share < 1 - kSmallestShare ? 0 : std::floor(std::min(kTrialsPerRow * rows, affordable));
    if (!options.may_stop_short) budget = limit;
    goal = std::max(std::min(for_found, kGrowth * done), std::min(for_smallest, budget));
    if (done < std::min(goal, limit)) continue;
    const Stop stop = done < for_found      ? Stop::kTrialLimit
                      : done < for_smallest ? Stop::kBudget
                                            : Stop::kProbability;
    return {trials.done(), stop, options.threshold ? 0 : smallest};
  }
}

// The most weight within the threshold wins, and the sum of squares breaks ties.
Outcome search_with_threshold(const Model& model, const Consensus& all, double threshold,
                              const Options& options, Runner& runner) {
  std::optional<Consensus> best;
  const auto consider = [&](Consensus next) {
    Band band{std::max(threshold, model.rounding(next.hypothesis))};
    next.settle(model, band);
    const double lead = best ? next.weight(model) / best->weight(model) - 1 : 1;
    if (std::abs(lead) < kTieTolerance ? next.squares() < best->squares() : lead > 0)
      best = std::move(next);
  };
  consider(all);
  const Contest contest{false, threshold + model.rounding(all.hypothesis)};
  double seen = 0;
  const Effort effort = run_trials(model, options, contest, runner, [&](const Trials& trials) {
    for (const Leader& leader : trials.leaders()[0]) {
      if (leader.merit > seen) consider(Consensus(model, leader.hypothesis));
    }
    if (!trials.leaders()[0].empty()) seen = trials.leaders()[0].back().merit;
    return best->weight(model) / all.weight(model);
  });
  return {best->hypothesis, {std::max(threshold, model.rounding(best->hypothesis))}, {}, effort};
}

// The leading trial at each level, if it holds a good part of a consensus.
std::vector<Start> leading_trials(const Trials& trials, double least_merit) {
  std::vector<Start> starts;
  for (Index level = 0; level < trials.leaders().size(); ++level) {
    for (const Leader& leader : trials.leaders()[level]) {
      if (leader.merit >= least_merit)
        starts.push_back({leader.hypothesis, trials.contest().threshold_at(level) / 2});
    }
  }
  return starts;
}

}  // namespace

Outcome search(const Model& model, const Model& larger, const Options& options, Runner& runner) {
  const Model::Shape& shape = model.shape();
  const std::optional<Consensus> all = fit_rows(model, mark_all(shape.rows));
  if (!all) return {};
  if (options.threshold)
    return search_with_threshold(model, *all, *options.threshold, options, runner);

  // The widest threshold is wide enough for the noise of a majority.
  const double median =
      Consensus(*all).concentrate(model, all->members, (all->size + shape.parameters + 1) / 2);
  const double top = kBroader * std::max(median, model.rounding(all->hypothesis));
  const Contest contest{true, std::ldexp(1.0, std::ilogb(top) + 1)};

  Standards standards = options.standards;
  standards.least.share = std::min(standards.least.share, options.inlier_share.value_or(1));
  // A trial is worth refining if it holds a quarter of the smallest consensus, besides its sample.
  const double least_merit = static_cast<double>(shape.parameters) +
                             standards.least.share / 4 * static_cast<double>(screened_rows(shape));
  Evidence evidence(model, *all);
  std::optional<Choice> choice;
  const Effort effort = run_trials(model, options, contest, runner, [&](const Trials& trials) {
    choice = choose(model, *all, evidence, standards, leading_trials(trials, least_merit));
    const Consensus& inliers = choice->mixture.has_outliers() ? choice->fit : choice->reference;
    return static_cast<double>(inliers.size) / static_cast<double>(all->size);
  });
  finish(larger, evidence, *choice);
  Band band = choice->band(larger);
  band.threshold = std::max(band.threshold, model.rounding(choice->fit.hypothesis));
  return {choice->fit.hypothesis, std::move(band), choice->mixture, effort};
}

}  // namespace oddpoint::ransac
