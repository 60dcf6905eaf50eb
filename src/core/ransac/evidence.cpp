#include "core/ransac/evidence.h"

#include <cmath>
#include <set>

#include "core/columns/order_statistics.h"
#include "core/ransac/design.h"

namespace oddpoint::ransac {
namespace {

// Sorts the rows by their value, and returns each group of two or more tied ones.
std::vector<Rows> sort_into_ties(Rows& rows, const double* values, double tolerance) {
  Buffer keys(rows.size());
  for (Index i = 0; i < rows.size(); ++i) keys[i] = values[rows[i]];
  Rows sorted = sorted_positions(keys.data(), keys.size());
  for (Row& place : sorted) place = rows[place];
  rows = std::move(sorted);
  std::vector<Rows> ties;
  for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
    while (last != rows.end() && values[*last] - values[*first] <= tolerance) ++last;
    if (last - first > 1) ties.emplace_back(first, last);
  }
  return ties;
}

// Ties show in the residuals as recorded, before any weights.
Buffer plain_residuals(const Model& model, const Hypothesis& hypothesis) {
  Buffer residuals(model.shape().rows);
  model.residuals(hypothesis, residuals.data());
  for (double& residual : residuals) residual = std::isfinite(residual) ? residual : kLargest;
  return residuals;
}

// The rows that lie exactly on a fit, and the others.
struct ExactFit {
  ExactFit(const Model& model, const Hypothesis& hypothesis, const Marks& among)
      : residuals(plain_residuals(model, hypothesis)), tolerance(2 * model.rounding(hypothesis)) {
    for_each_marked(among, [&](Index row) {
      (std::abs(residuals[row]) <= tolerance ? exact : others).push_back(static_cast<Row>(row));
    });
  }

  Buffer residuals;
  double tolerance;
  Rows exact;
  Rows others;
};

// What the rows off an exact fit say about why so many lie on it.
class OtherRows {
 public:
  OtherRows(const ExactFit& fit, const Evidence& evidence)
      : fit_(fit), rows_(fit.others), distances_(fit.residuals.size()) {
    for (const Row row : rows_) distances_[row] = std::abs(fit.residuals[row]);
    for (const Rows& tie : sort_into_ties(rows_, distances_.data(), fit.tolerance)) {
      tied_ = evidence.count(tie);
      // Copies of one row count once, and so are no tie.
      if (tied_ < 1.5 || distances_[tie[0]] < kClearOfRounding * fit.tolerance) continue;
      nearer_ = evidence.count({rows_.begin(), std::find(rows_.begin(), rows_.end(), tie[0])});
      if (2 * tied_ <= nearer_) continue;
      step_ = distances_[tie[0]];
      break;
    }
  }

  // The nearest distance at which a good number of them tie, or 0. A few may lie nearer.
  double step() const { return step_; }

  // Rounding leaves residuals at several multiples of the step.
  bool is_staircase() const {
    return step_ > 0 && ((any_at(1) && any_at(-1)) || any_at(2) || any_at(-2));
  }

  // Is the step a second value of the response, with nothing but outliers in between? Those fall on
  // both sides of a heap alike, while the rows of a steep curve lie only between its two levels.
  bool is_second_value() const {
    if (step_ == 0) return false;
    const double edge = step_ - fit_.tolerance;
    const double lean = count_that([&](double r) { return r > 0 && r < edge; }) -
                        count_that([&](double r) { return r < 0 && r > -edge; });
    return std::abs(lean) <= 1 + kMostChance * tied_ + 2 * std::sqrt(nearer_);
  }

  // At a limit, the other rows lie on one side and trail off from it.
  bool is_one_sided() const {
    const double above =
        count_that([](double r) { return r > 0; }) / static_cast<double>(rows_.size());
    return std::max(above, 1 - above) >= kOneSided;
  }
  bool trail_off() const {
    return distances_[rows_[rows_.size() / 4]] < kTrailing * distances_[rows_[rows_.size() / 2]];
  }

 private:
  template <class Test>
  double count_that(const Test& holds) const {
    return static_cast<double>(std::count_if(rows_.begin(), rows_.end(),
                                             [&](Row row) { return holds(fit_.residuals[row]); }));
  }
  bool any_at(double steps) const {
    return count_that([&](double r) { return std::abs(r - steps * step_) <= 2 * fit_.tolerance; }) >
           0;
  }

  const ExactFit& fit_;
  Rows rows_;  // nearest first
  Buffer distances_;
  double step_ = 0;
  double tied_ = 0;    // what the rows at the step count for
  double nearer_ = 0;  // and those before it
};

}  // namespace

double LeastSize::among(const Model& model, double rows) const {
  const auto parameters = static_cast<double>(model.shape().parameters);
  const double majority = (rows + parameters) / 2;
  return std::max(share * rows, std::min(rows_per_parameter * parameters, majority));
}

Evidence::Evidence(const Model& model, const Consensus& reference, const Evidence* sample)
    : counts(reference.residuals.size(), 0.0), remote(counts), rows(reference.size) {
  for_each_marked(reference.members, [&](Index row) {
    counts[row] = 1;
    is_signed = is_signed || reference.residuals[row] < 0;
  });
  // A row of little weight has little leverage, however far out it is.
  const double* weights = model.shape().weights;
  const Design* predictors = model.predictors();
  for (Index term = 0; predictors != nullptr && term < predictors->terms(); ++term) {
    const Column column = predictors->columns[term];
    for (Index row = 0; column.values != nullptr && row < reference.rows; ++row) {
      const double weight = weights == nullptr ? 1 : std::min(weights[row], 1.0);
      if (column(row) * column(row) * weight > kRemote * kRemote) remote[row] = 1;
    }
  }
  if (sample == nullptr || sample->total() < static_cast<double>(sample->rows))
    discount_copies(model, reference);
  heap.step = model.shape().step.value_or(0);
  if (sample != nullptr) {
    heap = sample->heap;
    step = sample->step;
  }
  if (sample != nullptr || model.response() == nullptr) return;
  step = model.response_step();

  // With many coefficients no trial may pass through a heap, so the commonest response is tried.
  Rows order = marked_rows(reference.members);
  const std::vector<Rows> ties = sort_into_ties(order, model.response(), 0);
  const auto commonest = std::max_element(
      ties.begin(), ties.end(), [&](const Rows& a, const Rows& b) { return count(a) < count(b); });
  if (commonest == ties.end()) return;
  Marks marks(reference.members.size());
  for (const Row row : *commonest) flip_mark(marks, row);
  if (const std::optional<Consensus> level = fit_rows(model, marks))
    note_heap(model, level->hypothesis, reference.members,
              kHeapShare * total() + kRowsPerParameter);
}

double Evidence::count(const Rows& some) const {
  return std::accumulate(some.begin(), some.end(), 0.0,
                         [&](double sum, Row row) { return sum + counts[row]; });
}

// Rows with the same predictors keep their proportions, and the rarest of them counts as one. So
// copies of a row count once, while a common answer on a rating scale still outweighs a rare one.
void Evidence::discount_copies(const Model& model, const Consensus& reference) {
  const double rounding = model.rounding(reference.hypothesis);
  const Design* predictors = model.predictors();
  Buffer places = model.fingerprints();
  const double tolerance = places.empty() && predictors == nullptr ? rounding : kTieTolerance;
  if (places.empty()) places = reference.residuals;
  if (predictors != nullptr) {
    // A random weighted sum of the predictors is the same only for rows with the same predictors.
    Hypothesis direction(predictors->terms());
    Random random(0, 0);
    for (double& slope : direction) slope = 1 + random.uniform();
    places = predictors->fitted(direction);
  }
  Rows order = marked_rows(reference.members);
  for (Rows& place : sort_into_ties(order, places.data(), tolerance)) {
    Index copies = place.size();
    Index tied = 0;
    for (const Rows& same : sort_into_ties(place, reference.residuals.data(), rounding)) {
      copies = std::min(copies, same.size());
      tied += same.size();
    }
    for (const Row row : place)
      counts[row] /= tied < place.size() ? 1 : static_cast<double>(copies);
  }
}

bool Evidence::note_heap(const Model& model, const Hypothesis& hypothesis, const Marks& among,
                         double least) {
  if (model.shape().step) return false;
  const ExactFit fit(model, hypothesis, among);
  const double share =
      static_cast<double>(fit.exact.size()) / static_cast<double>(count_marked(among));
  if (fit.others.empty() || share < kHeapShare || count(fit.exact) < least) return false;

  // An exact fit to most rows is real, unless those rows all have the same response.
  std::set<double> responses;
  for (const Row row : fit.exact)
    responses.insert(model.response() != nullptr ? model.response()[row] : row);
  if (share >= kMost && responses.size() > 1) return false;

  const OtherRows others(fit, *this);
  const bool is_rounded =
      others.is_staircase() || (responses.size() == 1 && others.is_second_value());
  const bool is_at_limit = others.is_one_sided() && others.trail_off();
  // An exact fit to under half the rows is taken for a heap if there is any sign of one.
  const bool is_doubtful =
      share < 0.5 && (others.is_one_sided() || responses.size() <= 2 || others.step() > 0);
  if (!is_rounded && !is_at_limit && !is_doubtful) return false;

  // A fit through a heap can always be tilted to meet a few more rows. So a larger heap must have
  // gained more rows than the fit has parameters.
  const auto free_rows = static_cast<double>(heap.size > 0 ? model.shape().parameters : 0);
  if (count(fit.exact) > heap.size + free_rows) heap = {hypothesis, count(fit.exact), heap.step};
  // Only all the rows can show a step. In a part of them, gaps may be where rows were set aside.
  if (is_rounded && count_marked(among) == rows) heap.step = std::max(heap.step, others.step());
  return true;
}

Evidence Evidence::without_heaps(const Model& model) const {
  Evidence result = *this;
  if (heap.size == 0) return result;
  const Buffer residuals = plain_residuals(model, heap.hypothesis);
  const double least = kHeapShare * total() + static_cast<double>(model.shape().parameters);
  const double tolerance = 4 * model.rounding(heap.hypothesis);
  Rows order = first_rows(residuals.size());
  std::vector<Rows> heaps;
  double others = total();
  for (Rows& tie : sort_into_ties(order, residuals.data(), tolerance)) {
    if (count(tie) > least) others -= count(heaps.emplace_back(std::move(tie)));
  }
  // On a lattice, a heap counts for no more than the values next to it. Elsewhere, all heaps
  // together must count for too little to make a consensus.
  for (const Rows& tie : heaps) {
    double beside = 0;
    for (Row row = 0; row < residuals.size(); ++row) {
      const double distance = std::abs(residuals[row] - residuals[tie[0]]);
      beside += std::abs(distance - heap.step) <= 2 * tolerance ? counts[row] : 0;
    }
    const double most = heap.step > 0 ? std::max(least, beside)
                                      : 1 + kHeapShare * others / static_cast<double>(heaps.size());
    const double factor = std::min(1.0, most / count(tie));
    for (const Row row : tie) result.counts[row] *= factor;
  }
  return result;
}

}  // namespace oddpoint::ransac
