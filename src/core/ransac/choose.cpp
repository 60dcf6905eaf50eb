#include "core/ransac/choose.h"

#include "core/columns/spread.h"

namespace oddpoint::ransac {
namespace {

// With many coefficients no sample may be clean, so there are also starts that need no luck. They
// are least squares, concentrated on ever fewer rows.
std::vector<Start> own_starts(const Model& model, const Evidence& evidence, Consensus fit) {
  const Marks rows = fit.members;
  const Index size = fit.size;
  const Index parameters = model.shape().parameters;
  std::vector<Start> starts;
  const auto add = [&](Consensus& from, const Marks& allowed, Index count) {
    const double edge = from.concentrate(model, allowed, count);
    starts.push_back({from.hypothesis, edge});
  };
  for (Index quarters = 3; quarters > 0; --quarters)
    add(fit, rows, parameters + (size - parameters) * quarters / 4);
  // EM finds the nearest optimum, so one start expects no outliers but lone rows.
  starts.insert(starts.begin(), {starts[0].hypothesis, starts[0].scale, kTieTolerance});

  // Leverage points can pull every sample that they are in. Most may be bad, and a few good.
  Marks central = rows;
  for_each_marked(rows, [&](Index row) {
    if (evidence.remote[row] > 0) flip_mark(central, row);
  });
  std::optional<Consensus> inner = central == rows ? std::nullopt : fit_rows(model, central);
  if (!inner) return starts;
  add(*inner, rows, inner->size + (size - inner->size) / 4);
  starts.back().scale /= 2;
  return starts;
}

// Local optimisation under normal noise: learn the mixture, refit its inliers, and repeat. Adds the
// result to `found`, unless it dissolves or arrives at a fit that is already there.
void refine(const Model& model, Objective& objective, const Start& start,
            std::vector<Candidate>& found) {
  Candidate next{{model, start.hypothesis}, objective.first_guess(start.scale, start.outlier_rate)};
  const auto is_same = [&](const Candidate& other) {
    const Index shared = count_shared(next.fit.members, other.fit.members);
    const auto differing = static_cast<double>(next.fit.size + other.fit.size - 2 * shared);
    return differing <= kSameFit * static_cast<double>(next.fit.size) &&
           std::abs(std::log(next.mixture.noise.scale() / other.mixture.noise.scale())) <
               2 * kSameFit;
  };
  for (int round = 0; round < kMostRounds; ++round) {
    const bool is_at_rest = objective.maximise(next.fit, next.mixture, kFewSteps);
    const bool has_moved = objective.gather_likely(next.fit);
    next.value = objective.value(next.mixture);
    if (!(next.value > -kInfinity) || std::any_of(found.begin(), found.end(), is_same)) return;
    if (is_at_rest && !has_moved) break;
    if (has_moved && !next.fit.refit(model)) return;
  }
  found.push_back(std::move(next));
}

// Is the one's noise narrow enough that it could not be the other's background?
bool is_as_tight(const Candidate& one, const Candidate& other) {
  return one.mixture.noise.typical_scale() < (kBroader + 1) * other.mixture.noise.typical_scale();
}

// Drops the candidates that fail, and puts the rest in order, best first.
template <class Test>
void rank(std::vector<Candidate>& found, const Test& fails) {
  found.erase(std::remove_if(found.begin(), found.end(), fails), found.end());
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.value > b.value; });
}

// The best explanation of the reference's members.
Choice choose_among(const Model& model, const Consensus& reference, Evidence& evidence,
                    const Standards& standards, const std::vector<Start>& trials) {
  const Evidence counted = evidence.without_heaps(model);
  Objective objective(model, counted, reference, standards);
  const double least = standards.least.with_slack().among(model, counted.total());
  const auto is_no_consensus = [&](const Candidate& one) {
    return one.mixture.inliers < least || one.fit.size == reference.size;
  };
  std::vector<Candidate> found;
  for (const Start& start : own_starts(model, counted, reference))
    refine(model, objective, start, found);
  for (const Start& start : trials) refine(model, objective, start, found);
  rank(found, [&](const Candidate& one) {
    const bool is_exact = one.mixture.noise.scale() <= model.rounding(one.fit.hypothesis);
    return is_no_consensus(one) ||
           (is_exact && evidence.note_heap(model, one.fit.hypothesis, reference.members, 1));
  });
  while (found.size() > kFinalists) found.pop_back();

  // "All rows are inliers" competes at least squares, and at each finalist's fit as well, since
  // least squares is a poor fit for skewed or heavy-tailed noise.
  Candidate all{reference, objective.first_guess(objective.spread(), 0)};
  objective.free_noise(all, objective.spread());
  for (Candidate& one : found) {
    Candidate noise_alone = one;
    noise_alone.mixture.background = {};
    objective.free_noise(noise_alone, one.mixture.noise.scale());
    if (noise_alone.value > all.value) all = std::move(noise_alone);
    objective.free_noise(one, one.mixture.noise.scale());
    objective.maximise(one.fit, one.mixture, 1);
    objective.gather_likely(one.fit);
  }
  for (Candidate& one : found) one.value -= objective.doubt(one, all.mixture);
  rank(found, [&](const Candidate& one) {
    return is_no_consensus(one) || !(one.value > all.value) || objective.is_tangent(one);
  });

  // Of two separate trends, the one with more weight wins, even if the other is a little tighter.
  const Candidate* best = found.empty() ? &all : found.data();
  for (const Candidate& rival : found) {
    const bool is_separate =
        2 * count_shared(rival.fit.members, best->fit.members) < best->fit.size;
    if (is_separate && rival.fit.weight(model) > best->fit.weight(model) &&
        is_as_tight(rival, *best))
      best = &rival;
  }
  Choice choice{*best, reference};
  if (best != &all) {
    const Noise& noise = all.mixture.noise;
    choice.mixture.rival = {1 / (1 + std::exp(best->value - all.value)),
                            noise.typical_scale() / best->mixture.noise.typical_scale(),
                            std::min(noise.tail_freedom, all.mixture.freedom)};
  }
  return choice;
}

// Do the members sit in one spot, far narrower than the other rows in every direction? Any fit
// through such a cluster gets all its votes, though it says nothing about the slopes.
bool is_one_spot(const Model& model, const Choice& choice, const Marks& others) {
  if (model.predictors() == nullptr || model.shape().parameters < 2) return false;
  std::vector<Column> columns = model.predictors()->columns;
  columns.back() = {choice.reference.residuals.data()};
  return std::all_of(columns.begin(), columns.end(), [&](const Column& column) {
    const auto spread = [&](const Marks& rows) {
      Buffer values;
      for_each_marked(rows, [&](Index row) { values.push_back(column(row)); });
      return summarise_column(values.data(), values.size()).spread;
    };
    return column.values == nullptr || kBroader * spread(choice.fit.members) < spread(others);
  });
}

}  // namespace

Choice choose(const Model& model, const Consensus& all, Evidence& evidence, Standards standards,
              const std::vector<Start>& trials) {
  // A few rows line up exactly by chance, so a trial's heap has to be as large as a consensus.
  const double least_heap = LeastSize{kHeapShare}.among(model, evidence.total());
  for (const Start& start : trials)
    evidence.note_heap(model, start.hypothesis, all.members, least_heap);
  const Heap known = evidence.heap;
  Standards within = standards;
  within.owes_margin = true;
  const auto among = [&](const Marks& rows) -> std::optional<Choice> {
    const std::optional<Consensus> reference = fit_rows(model, rows);
    if (!reference) return std::nullopt;
    return choose_among(model, *reference, evidence, within, trials);
  };

  // Outliers come in several sizes. The worst stretch the background and the noise's tails, which
  // hides the rest. So the choice is made again without the rows outside the band, until no more
  // are set aside.
  Choice choice = choose_among(model, all, evidence, standards, trials);
  const double least = standards.least.with_slack().among(model, static_cast<double>(all.size));
  while (true) {
    // A row that the noise's tail has claimed stays for the next round, even outside the band.
    const Marks likely = choice.mixture.has_outliers() ? choice.fit.members : Marks();
    choice.fit.gather(choice.band(model));
    for (Index word = 0; word < likely.size(); ++word) choice.fit.members[word] |= likely[word];
    choice.fit.keep_only(choice.reference.members);
    if (choice.fit.size == choice.reference.size || choice.fit.size == 0) break;
    const Marks others = without(choice.reference.members, choice.fit.members);
    std::optional<Choice> next;
    if (static_cast<double>(count_marked(others)) >= least && is_one_spot(model, choice, others))
      next = among(others);
    if (!next || !is_as_tight(*next, choice)) {
      next = among(choice.fit.members);
      if (!next || !next->mixture.has_outliers()) break;
    }
    choice = std::move(*next);
  }
  // A heap that came to light on the way changes what the rows count for.
  const bool is_stale = evidence.heap.size > known.size || evidence.heap.step > known.step;
  return is_stale ? choose(model, all, evidence, standards, trials) : choice;
}

void finish(const Model& model, Evidence evidence, Choice& choice) {
  if (model.shape().rows > choice.fit.rows) {
    // Rows far beyond all that the search saw have no say in the noise.
    double farthest = 0;
    for_each_marked(choice.reference.members, [&](Index row) {
      farthest = std::max(farthest, std::abs(choice.reference.residuals[row]));
    });
    choice.reference = Consensus(model, choice.reference.hypothesis);
    choice.reference.gather({2 * farthest + model.rounding(choice.reference.hypothesis)});
    choice.fit = Consensus(model, choice.fit.hypothesis);
    evidence = Evidence(model, choice.reference, &evidence);
    // More rows also show better where uneven noise is wide.
    Noise& noise = choice.mixture.noise;
    if (noise.growth > 0) {
      choice.fit.gather(choice.band(model));
      const SpreadTrend trend =
          learn_spread_trend(Projection(*model.predictors(), choice.fit.members), choice.fit,
                             kBroader * noise.typical_scale());
      if (!trend.coefficients.empty()) noise.trend = trend;
    }
  }
  const Evidence counted = evidence.without_heaps(model);
  MixtureFitter fitter(model, counted, choice.reference);
  choice.fit.members.clear();
  for (int round = 0; round <= kFewSteps; ++round) {
    if (!choice.fit.gather(choice.band(model)) || !choice.fit.refit(model)) return;
    Mixture next = choice.mixture;
    fitter.maximise(choice.fit, next);
    if (next.likelihood > -kInfinity) choice.mixture = next;
  }
}

}  // namespace oddpoint::ransac
