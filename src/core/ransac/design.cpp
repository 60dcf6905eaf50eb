#include "core/ransac/design.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/columns/spread.h"
#include "core/ransac/kernels.h"

namespace oddpoint::ransac {
namespace {

constexpr Index kBlockRows = 256;
// Not a power of two, so that a block's columns fall in different cache sets.
constexpr Index kBlockStride = kBlockRows + 8;

}  // namespace

Design Design::subset(const Rows& chosen, Matrix& storage) const {
  storage = Matrix(chosen.size(), columns.size() + 1);
  Design part = *this;
  part.rows = chosen.size();
  for (Index col = 0; col <= columns.size(); ++col) {
    const double*& values = col < columns.size() ? part.columns[col].values : part.weights;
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
  runner.run_ranges(ceil_div(rows, kRun), static_cast<double>(kRun * columns.size()),
                    [&](Index begin, Index end) {
                      for (Index first = begin * kRun; first < end * kRun; first += kRun) {
                        const Index count = std::min(kRun, rows - first);
                        vectors.rescale(response().values + first, count, response().origin,
                                        response().factor * response_share, out + first);
                        for (Index term = 0; term < terms(); ++term) {
                          const Column& column = columns[term];
                          if (column.values == nullptr) {
                            vectors.rescale(out + first, count, coefficients[term], 1, out + first);
                          } else if (coefficients[term] != 0) {
                            vectors.subtract_column(column.values + first, count, column.origin,
                                                    column.factor * coefficients[term],
                                                    out + first);
                          }
                        }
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
    if (col < design.terms() && summary.untied <= 0.6) tied.push_back(col);
    sample.columns[col].origin = column.origin;
    sample.columns[col].factor = column.factor;
  }
  return tied;
}

Matrix Factoriser::factorise_rows(const Marks& members, Index begin, Index end) const {
  const columns::Kernels& vectors = columns::kernels();
  const Index cols = design_.columns.size();
  Matrix triangle(cols, cols, 0.0);
  Buffer block((cols + 1) * kBlockStride);
  double* root_weights = design_.weights == nullptr ? nullptr : &block[cols * kBlockStride];
  for (Index first = begin; first < end; first += kBlockRows) {
    const Index count = std::min(kBlockRows, end - first);
    const Index padded = round_up(count, kTileRows);
    for (Index col = 0; col < cols; ++col) {
      const Column& column = design_.columns[col];
      double* target = &block[col * kBlockStride];
      if (column.values != nullptr)
        vectors.rescale(column.values + first, count, column.origin, column.factor, target);
      std::fill(target + (column.values == nullptr ? 0 : count), target + padded, 1.0);
    }
    for (Index i = 0; root_weights != nullptr && i < padded; ++i) {
      root_weights[i] = i < count ? std::sqrt(design_.weights[first + i]) : 0;
    }
    kernels().absorb_rows(triangle.column(0), cols, block.data(), kBlockStride, padded,
                          root_weights, &members[first / kTileRows]);
  }
  return triangle;
}

Triangle Factoriser::factorise(const Marks& members, Runner& runner) {
  const Index cols = design_.columns.size();
  const Index stretch = round_up(std::max<Index>(4096, 32 * cols), kBlockRows);
  parts_.resize(ceil_div(design_.rows, stretch));
  Rows stale;
  for (Row part = 0; part < parts_.size(); ++part) {
    const Index first = part * stretch / kTileRows;
    const Index last = std::min(first + stretch / kTileRows, members.size());
    if (members_.empty() ||
        !std::equal(members.data() + first, members.data() + last, &members_[first]))
      stale.push_back(part);
  }
  runner.run_ranges(
      stale.size(), static_cast<double>(std::min(stretch, design_.rows) * cols * (cols + 8)) / 8,
      [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
          parts_[stale[i]] = factorise_rows(members, stale[i] * stretch,
                                            std::min((stale[i] + 1) * stretch, design_.rows));
        }
      });
  members_ = members;

  // The triangles' rows stand for their stretches' rows.
  Matrix triangle = parts_[0];
  const Marks all = mark_all(cols);
  Matrix block(round_up(cols, kTileRows), cols, 0.0);
  for (Index part = 1; part < parts_.size(); ++part) {
    for (Index col = 0; col < cols; ++col)
      std::copy_n(parts_[part].column(col), cols, block.column(col));
    kernels().absorb_rows(triangle.column(0), cols, block.column(0), block.rows(), block.rows(),
                          nullptr, all.data());
    runner.poll();
  }

  std::vector<double> noise(cols);
  // Columns are centred only beside an intercept, whose length then comes first.
  for (Index col = 0; col < cols; ++col) {
    const Column& column = design_.columns[col];
    noise[col] = 8 * kEpsilon * std::abs(column.origin * column.factor * triangle(0, 0));
  }
  return {std::move(triangle), noise};
}

Projection::Projection(Design design, Marks rows)
    : design_(std::move(design)), rows_(std::move(rows)) {
  design_.weights = nullptr;
  Runner alone;
  inverse_ = Factoriser(design_).factorise(rows_, alone).inverse();
}

// The coefficients are R^-1 R^-T X'v.
Projection::Fit Projection::fit(const Buffer& values) const {
  const columns::Kernels& vectors = columns::kernels();
  Buffer kept(design_.rows, 0.0);
  for_each_marked(rows_, [&](Index row) { kept[row] = values[row]; });
  Buffer scaled(design_.rows, 1.0);  // an intercept comes first
  Hypothesis products;
  for (Index term = 0; term < design_.terms(); ++term) {
    const Column& column = design_.columns[term];
    if (column.values != nullptr)
      vectors.rescale(column.values, design_.rows, column.origin, column.factor, scaled.data());
    products.push_back(vectors.dot(scaled.data(), kept.data(), design_.rows));
  }
  Fit result{Hypothesis(design_.terms(), 0.0)};
  for (const Hypothesis& column : inverse_) {
    const double part = vectors.dot(column.data(), products.data(), column.size());
    vectors.subtract_column(column.data(), column.size(), 0, -part, result.coefficients.data());
    result.explained += part * part;
  }
  return result;
}

}  // namespace oddpoint::ransac
