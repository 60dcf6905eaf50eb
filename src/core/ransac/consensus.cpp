#include "core/ransac/consensus.h"

#include <cmath>

#include "core/columns/order_statistics.h"
#include "core/ransac/kernels.h"
#include "core/ransac/tuning.h"

namespace oddpoint::ransac {

void standardise_residuals(const Model& model, double* residuals) {
  const Model::Shape& shape = model.shape();
  for (Index row = 0; shape.weights != nullptr && row < shape.rows; ++row)
    residuals[row] *= std::sqrt(shape.weights[row]);
}

Consensus::Consensus(const Model& model, Hypothesis start)
    : hypothesis(std::move(start)), rows(model.shape().rows), residuals(round_up(rows, kTileRows)) {
  std::fill(residuals.data() + rows, residuals.data() + residuals.size(), 0.0);
  model.residuals(hypothesis, residuals.data());
  standardise_residuals(model, residuals.data());
}

Marks Consensus::within(const Band& band) const {
  Buffer scores(band.is_plain() ? 0 : rows);
  for (Index row = 0; row < scores.size(); ++row) scores[row] = band.score(row, residuals[row]);
  Marks marks(ceil_div(rows, kTileRows));
  const Buffer& sizes = band.is_plain() ? residuals : scores;
  kernels().mark_band(sizes.data(), rows, band.threshold, marks.data());
  return marks;
}

bool Consensus::gather(const Band& band) {
  const Marks previous = std::exchange(members, within(band));
  size = count_marked(members);
  return members != previous;
}

void Consensus::keep_only(const Marks& allowed) {
  for (Index word = 0; word < members.size(); ++word) members[word] &= allowed[word];
  size = count_marked(members);
}

bool Consensus::refit(const Model& model) {
  if (size < model.shape().parameters || !model.refit(members, hypothesis)) return false;
  model.residuals(hypothesis, residuals.data());
  standardise_residuals(model, residuals.data());
  return true;
}

// With a plain band, each round lowers the sum of squares truncated at the threshold, so this ends.
// Any other band can leave a row going in and out for ever, and then widens until the row stays.
void Consensus::settle(const Model& model, Band& band) {
  gather(band);
  for (int round = 0; round < 4 * kMostRounds && refit(model) && gather(band); ++round) {
    if (round < kMostRounds || band.is_plain()) continue;
    band.threshold *= 1 + 1.0 / kMostRounds;
    gather(band);
  }
}

double Consensus::concentrate(const Model& model, const Marks& allowed, Index count) {
  double edge = kInfinity;
  Buffer sizes(count_marked(allowed));
  for (int round = 0; round < kMostRounds; ++round) {
    Index filled = 0;
    for_each_marked(allowed, [&](Index row) {
      sizes[filled++] = std::min(kLargest, std::abs(residuals[row]));
    });
    const double previous = edge;
    edge = sizes[positions_at_ranks(sizes.data(), filled, {count - 1})[0]];
    if (edge >= (1 - kSameFit) * previous) break;
    gather({edge + model.rounding(hypothesis)});
    keep_only(allowed);
    if (!refit(model)) break;
  }
  return edge;
}

double Consensus::weight(const Model& model) const {
  const double* weights = model.shape().weights;
  if (weights == nullptr) return static_cast<double>(size);
  double total = 0;
  for_each_marked(members, [&](Index row) { total += weights[row]; });
  return total;
}

double Consensus::squares() const {
  double total = 0;
  for_each_marked(members, [&](Index row) { total += residuals[row] * residuals[row]; });
  return total;
}

std::optional<Consensus> fit_rows(const Model& model, const Marks& rows) {
  const Model::Shape& shape = model.shape();
  Hypothesis hypothesis(shape.hypothesis_size);
  if (count_marked(rows) < shape.parameters || !model.refit(rows, hypothesis)) return std::nullopt;
  Consensus fit(model, std::move(hypothesis));
  fit.gather({kLargest});
  fit.keep_only(rows);
  if (fit.size < shape.parameters) return std::nullopt;
  return fit;
}

}  // namespace oddpoint::ransac
