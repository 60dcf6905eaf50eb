#include "core/ransac/factoriser.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/ransac/kernels.h"

namespace oddpoint::ransac {
namespace {

constexpr Index kBlockRows = 256;
// Not a power of two, so that a block's columns fall in different cache sets.
constexpr Index kBlockStride = kBlockRows + 8;

}  // namespace

Matrix Factoriser::factorise_rows(const Marks& members, Index begin, Index end) const {
  if (design_.levels) return factorise_by_level(members, begin, end);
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

// A Givens rotation merges each row into one row for its level. That leaves a remainder without a
// level, and the remainders have a small QR of their own. The levels' rows and that triangle
// together give the same least squares fit as the members.
Matrix Factoriser::factorise_by_level(const Marks& members, Index begin, Index end) const {
  const Levels& levels = *design_.levels;
  const Index cols = design_.columns.size();
  Rows others;
  for (Row col = 0; col < cols; ++col) {
    if (!levels.holds(col)) others.push_back(col);
  }
  Matrix folded(round_up(cols, kTileRows), cols, 0.0);
  Matrix rests(kBlockStride, others.size(), 0.0);
  Matrix small(others.size(), others.size(), 0.0);
  for (Index first = begin; first < end; first += kBlockRows) {
    const Index count = std::min(kBlockRows, end - first);
    for (Index i = 0, row = first; i < count; ++i, ++row) {
      if (!is_marked(members, row)) continue;
      const double root = design_.weights == nullptr ? 1 : std::sqrt(design_.weights[row]);
      const Index level = levels.term[row];
      double& pivot = folded(level, levels.first + level);
      const double length = std::hypot(pivot, root * levels.value[row]);
      const double cosine = length > 0 ? pivot / length : 1;
      const double sine = length > 0 ? root * levels.value[row] / length : 0;
      pivot = length;
      for (Index k = 0; k < others.size(); ++k) {
        const double value = root * design_.columns[others[k]](row);
        rests(i, k) = cosine * value - sine * folded(level, others[k]);
        folded(level, others[k]) = cosine * folded(level, others[k]) + sine * value;
      }
    }
    kernels().absorb_rows(small.column(0), others.size(), rests.column(0), kBlockStride,
                          round_up(count, kTileRows), nullptr, &members[first / kTileRows]);
  }
  for (Index k = 0; k < others.size(); ++k)
    std::copy_n(small.column(k), k + 1, folded.column(others[k]) + levels.count);
  Matrix triangle(cols, cols, 0.0);
  kernels().absorb_rows(triangle.column(0), cols, folded.column(0), folded.rows(), folded.rows(),
                        nullptr, mark_all(cols).data());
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

  // The QR of the stretches' triangles, one on top of the other, is that of all their rows.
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
