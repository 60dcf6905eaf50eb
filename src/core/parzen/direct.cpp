#include "core/parzen/direct.h"
#include "core/columns/kernels.h"

#include <cmath>

namespace oddpoint::parzen {
namespace {

constexpr double kFarAway = 1e300;
// A tolerance of 0 still lets the tree skip what is below rounding.
constexpr double kRounding = 1e-17;

double cycles_per_pair(const Problem& problem) {
  const double power = problem.metric.power;
  const double per_col = power == 1 || power == 2 || power == kInfinity ? 0.08 : 2;
  return 1 + per_col * static_cast<double>(problem.rows.cols()) +
         static_cast<double>(problem.mirrors.size());
}

}  // namespace

TreeSum::TreeSum(const Problem& problem, const Rows& sources, const Rows& queries, Runner& runner)
    : problem_(problem),
      sources_(problem.rows, sources, sources.size() < 512 ? 0 : queries.size(), runner),
      weights_(sources_.tiles().padded_rows(), 0.0) {
  for (Index place = 0; place < sources.size(); ++place) {
    weights_[place] = problem.weight(sources_.rows()[place]);
    total_weight_ += weights_[place];
  }
  // No image is higher than the term itself, and those left out take a twentieth of the tolerance.
  Buffer images(problem.rows.cols(), 1.0);
  for (const Mirror& mirror : problem.mirrors) ++images[mirror.col];
  for (const double count : images) total_weight_ *= count;
  least_image_ = std::log2(std::max(problem.tolerance / 20, kRounding) /
                           static_cast<double>(1 + problem.mirrors.size()));
  if (!problem.queries && queries == sources) {
    self_ = first_rows(queries.size());
    return;
  }
  own_queries_.emplace(problem.scored(), queries, queries.size(), runner);
  self_.assign(queries.size(), kNoRow);
  if (problem.queries) return;
  Rows place_of(problem.rows.rows(), kNoRow);
  for (Row place = 0; place < sources.size(); ++place) place_of[sources_.rows()[place]] = place;
  for (Index i = 0; i < queries.size(); ++i) self_[i] = place_of[own_queries_->rows()[i]];
}

ProfileJob TreeSum::job(const double* distances, Index first, Index places) const {
  const std::vector<Mirror>& mirrors = problem_.mirrors;
  return {problem_.profile,
          1 / (problem_.width * problem_.width),
          problem_.tolerance >= 10 * kCoarseError * (1 + static_cast<double>(mirrors.size()) / 2),
          distances,
          &weights_[first],
          places,
          0,
          0,
          nullptr,
          problem_.series.data(),
          {mirrors.data(), mirrors.size(), least_image_, problem_.rows.cols(),
           sources_.tiles().point(first), nullptr}};
}

// A row's own term is skipped. Subtracting it afterwards would wipe out a small sum.
void TreeSum::hide_self(Index query, double* distances, Index first, Index places) const {
  if (self_[query] >= first && self_[query] < first + places)
    distances[self_[query] - first] = kFarAway;
}

// The squared distance beyond which rows cannot matter to a sum that has reached `sum`.
double TreeSum::reach(double sum, double base, double tolerance) const {
  const double width = problem_.width;
  if (problem_.is_compact()) return width * width;
  // A sum that stays below this is done again, from the nearest row.
  sum = std::max(sum, kSmallestSum);
  const double decay =
      std::max(std::log(total_weight_ / (sum * std::max(0.8 * tolerance, kRounding))), 0.0);
  const double radius = std::sqrt(base) + decay * width;
  const double squared =
      problem_.profile == Profile::kGaussian ? base + 2 * decay * width * width : radius * radius;
  return squared * (1 + 1e-12);
}

Index TreeSum::sum_tile(Index tile, const Lanes& base, double tolerance, Lanes& sums) const {
  const auto profile_sum = kernels().profile_sum;
  Sweep sweep(sources_, problem_.metric, queries().tiles(), tile);
  sweep.reach.fill(reach(0, 0, tolerance));
  for (Index q = 0; q < sweep.count(); ++q) {
    if (base[q] > 0) sweep.reach[q] = reach(0, base[q], tolerance);
  }
  sums.fill(0);
  Lanes at_last_reach{};
  Index pairs = 0;
  sweep.run([&](Index q, double* distances, Index first, Index places) {
    hide_self(tile * kTileRows + q, distances, first, places);
    // The padding repeats the last row, which may be the query itself.
    for (Index i = std::min(places, sources_.size() - first); i < places; ++i)
      distances[i] = kFarAway;
    ProfileJob run = job(distances, first, places);
    run.base = base[q];
    run.folding.query = queries().tiles().point(tile * kTileRows + q);
    sums[q] += profile_sum(run);
    pairs += places;
    if (sums[q] <= 3 * at_last_reach[q]) return;
    at_last_reach[q] = sums[q];
    sweep.reach[q] = reach(sums[q], base[q], tolerance);
  });
  return pairs;
}

// Measured on a few tiles, since it depends on the data.
double TreeSum::pairs_per_tile() const {
  const auto all = static_cast<double>(kTileRows * sources_.size());
  if (sources_.is_leaf(0) || query_tiles() < 128) return all;
  constexpr Index kProbes = 4;
  Index pairs = 0;
  Lanes sums{};
  for (Index probe = 0; probe < kProbes; ++probe) {
    pairs += sum_tile((2 * probe + 1) * query_tiles() / (2 * kProbes), Lanes{}, problem_.tolerance,
                      sums);
  }
  return std::max(static_cast<double>(pairs) / kProbes, 1e4);
}

void TreeSum::sum(double* sums, bool shared, Runner& runner) const {
  const auto range = [&](Index begin, Index end) {
    Lanes lanes{};
    for (Index tile = begin; tile < end; ++tile) {
      sum_tile(tile, Lanes{}, problem_.tolerance, lanes);
      for (Index i = tile * kTileRows; i < std::min((tile + 1) * kTileRows, queries().size());
           ++i) {
        sums[queries().rows()[i]] = lanes[i % kTileRows];
      }
    }
  };
  const double cycles = pairs_per_tile() * cycles_per_pair(problem_);
  if (shared) return runner.run_share(query_tiles(), cycles, range);
  runner.run_ranges(query_tiles(), cycles, range);
}

std::vector<TreeSum::Far> TreeSum::from_nearest(Runner& runner) const {
  std::vector<Far> found(queries().size());
  const double cycles =
      static_cast<double>(kTileRows * sources_.size()) * cycles_per_pair(problem_);
  runner.run_ranges(query_tiles(), cycles, [&](Index begin, Index end) {
    for (Index tile = begin; tile < end; ++tile) {
      Sweep sweep(sources_, problem_.metric, queries().tiles(), tile);
      sweep.run([&](Index q, double* distances, Index first, Index places) {
        hide_self(tile * kTileRows + q, distances, first, places);
        std::array<double, 2> range{};
        columns::kernels().find_range(distances, std::min(places, sources_.size() - first),
                                      range.data());
        sweep.reach[q] = std::min(sweep.reach[q], range[0]);
      });
      Lanes sums{};
      if (!problem_.is_compact()) sum_tile(tile, sweep.reach, 0, sums);
      for (Index q = 0; q < sweep.count(); ++q) {
        const double gap = std::sqrt(sweep.reach[q]) / problem_.width;
        const double decay = problem_.profile == Profile::kGaussian ? gap * gap / 2 : gap;
        const Index place = tile * kTileRows + q;
        found[place] = {queries().rows()[place], gap, std::log(sums[q]) - decay};
      }
    }
  });
  return found;
}

void sum_directly(const Problem& problem, const Rows& sources, double* sums, Runner& runner) {
  const TreeSum tree(problem, sources, first_rows(problem.scored().rows()), runner);
  // A pair costs more in the tree, and is visited from both ends. It wins where few rows are near.
  const double break_even = problem.rows.cols() <= 3 ? 0.005 : 0.15;
  const bool all_pairs =
      !tree.own_queries_ && !runner.is_shared() &&
      tree.pairs_per_tile() > break_even * static_cast<double>(kTileRows * sources.size());
  if (all_pairs) return tree.sum_all_pairs(cycles_per_pair(problem), sums, runner);
  tree.sum(sums, true, runner);
}

}  // namespace oddpoint::parzen
