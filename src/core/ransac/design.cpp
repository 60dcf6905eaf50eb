#include "core/ransac/design.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/columns/spread.h"

namespace oddpoint::ransac {
namespace {

// With fewer levels than this, the plain passes are as quick.
constexpr Index kManyLevels = 48;

// A term is mostly tied if at most this share of the rows differ from its median. That takes in
// every column of 0 and 1.
constexpr double kMostUntied = 0.6;

std::shared_ptr<const Levels> find_levels(const Design& design) {
  if (design.terms() < kManyLevels) return nullptr;
  Levels best;
  Levels run{0, 0, Rows(design.rows, 0), Buffer(design.rows, 0.0)};
  for (Index col = 0; col <= design.terms(); ++col) {
    const Column& column = design.columns[col];
    bool joins = col < design.terms();
    for (Index row = 0; joins && row < design.rows; ++row)
      joins = run.value[row] == 0 || column(row) == 0;
    if (!joins) {
      if (run.count > best.count) best = run;
      run = {col, 0, Rows(design.rows, 0), Buffer(design.rows, 0.0)};
    }
    for (Index row = 0; row < design.rows; ++row) {
      if (column(row) == 0) continue;
      run.term[row] = static_cast<Row>(run.count);
      run.value[row] = column(row);
    }
    ++run.count;
  }
  return best.count < kManyLevels ? nullptr : std::make_shared<const Levels>(std::move(best));
}

}  // namespace

Design Design::subset(const Rows& chosen, Matrix& storage) const {
  Design part = *this;
  part.rows = chosen.size();
  part.levels = nullptr;
  std::vector<const double**> sources = {&part.weights, &part.observed, &part.offset};
  for (Column& column : part.columns) sources.push_back(&column.values);
  storage = Matrix(chosen.size(), sources.size());
  for (Index col = 0; col < sources.size(); ++col) {
    const double*& values = *sources[col];
    if (values == nullptr) continue;
    for (Index i = 0; i < chosen.size(); ++i) storage(i, col) = values[chosen[i]];
    values = storage.column(col);
  }
  return part;
}

void Design::residuals(const double* coefficients, double response_share, double* out,
                       Runner& runner) const {
  constexpr Index kRun = 512;
  const columns::Kernels& vectors = columns::kernels();
  runner.run_ranges(
      ceil_div(rows, kRun), static_cast<double>(kRun * columns.size()),
      [&](Index begin, Index end) {
        for (Index first = begin * kRun; first < end * kRun; first += kRun) {
          const Index count = std::min(kRun, rows - first);
          vectors.rescale(response().values + first, count, response().origin,
                          response().factor * response_share, out + first);
          for (Index term = 0; term < terms(); ++term) {
            const Column& column = columns[term];
            if (column.values == nullptr) {
              vectors.rescale(out + first, count, coefficients[term], 1, out + first);
            } else if (coefficients[term] != 0 && !(levels && levels->holds(term))) {
              vectors.subtract_column(column.values + first, count, column.origin,
                                      column.factor * coefficients[term], out + first);
            }
          }
          for (Index row = first; levels && row < first + count; ++row)
            out[row] -= levels->value[row] * coefficients[levels->first + levels->term[row]];
        }
      });
}

Buffer Design::fitted(const Hypothesis& coefficients) const {
  Hypothesis negated(terms());
  std::transform(coefficients.begin(), coefficients.end(), negated.begin(), std::negate());
  Buffer values(round_up(rows, kTileRows), 0.0);
  Runner alone;
  residuals(negated.data(), 0, values.data(), alone);
  return values;
}

Rows standardise(Design& design, Design& sample) {
  const bool has_intercept = design.columns[0].values == nullptr;
  Rows tied;
  for (Row col = has_intercept ? 1 : 0; col < design.columns.size(); ++col) {
    Column& column = design.columns[col];
    ColumnSummary summary = summarise_column(sample.columns[col].values, sample.rows);
    if (summary.spread == 0) summary = summarise_column(column.values, design.rows);
    const double size = has_intercept && summary.spread > 0
                            ? summary.spread
                            : summary.spread + std::abs(summary.centre);
    column.origin = has_intercept ? summary.centre : 0;
    // A power of two for the response keeps residuals and thresholds exact in both units.
    if (size > 1e-300)
      column.factor = col == design.terms() ? std::ldexp(1.0, -std::ilogb(size)) : 1 / size;
    if (col < design.terms() && summary.untied <= kMostUntied) tied.push_back(col);
    sample.columns[col].origin = column.origin;
    sample.columns[col].factor = column.factor;
  }
  design.levels = find_levels(design);
  sample.levels = find_levels(sample);
  return tied;
}

}  // namespace oddpoint::ransac
