#include "core/ransac/linear_model.h"

#include <cmath>

#include "core/columns/kernels.h"
#include "core/columns/step.h"
#include "core/ransac/kernels.h"
#include "core/ransac/trials.h"

namespace oddpoint::ransac {
namespace {

using simd::kGroup;

// How far a column's values usually reach from its median, in robust spreads.
constexpr double kUsualReach = 3.5;

// Working space on the stack where it fits, since a trial is quicker than an allocation.
class Scratch {
 public:
  explicit Scratch(Index size) : large_(size > kSmall ? size : 0) {}  // NOLINT(*-member-init)
  double* data() { return large_.empty() ? small_.data() : large_.data(); }

 private:
  static constexpr Index kSmall = 512;
  std::array<double, kSmall> small_;
  Buffer large_;
};

// A fit that is made to pass through one row after another. Size, unless 0, fixes the number of
// terms, so that the loops unroll.
template <Index Size>
class Interpolation {
 public:
  Interpolation(const columns::Kernels& kernels, Index terms)
      : kernels_(kernels), terms_(terms), open_(terms), scratch_(terms * (terms + 2)) {
    double* values = scratch_.data();
    std::fill_n(values, size() * (size() + 2), 0.0);
    for (Index i = 0; i < size(); ++i) values[2 * size() + i * (size() + 1)] = 1;
  }

  Index size() const { return Size > 0 ? Size : terms_; }
  const double* fit() { return scratch_.data(); }

  // The open directions span the changes that leave the earlier rows' residuals at 0, and each row
  // uses one up. Returns false if the row depends on the earlier ones.
  bool pass_through(const double* row) {
    const Index terms = size();
    double* fit = scratch_.data();
    double* effects = fit + terms;
    double* directions = effects + terms;
    Index pivot = 0;
    double largest = 0;
    for (Index j = 0; j < open_; ++j) {
      const double effect = dot(row, &directions[j * terms]);
      effects[j] = effect;
      pivot += (j - pivot) * static_cast<Index>(std::abs(effect) > largest);
      largest = std::max(largest, std::abs(effect));
    }
    if (largest < 1e-4 && largest <= 1e-9 * kernels_.largest_magnitude(row, terms)) return false;

    double* used = &directions[--open_ * terms];
    const double inverse = 1 / effects[pivot];
    effects[pivot] = effects[open_];
#pragma GCC unroll 8
    for (Index i = 0; i < terms; ++i) {
      const double entry = directions[pivot * terms + i];
      directions[pivot * terms + i] = used[i];
      used[i] = entry * inverse;
    }
    subtract(used, dot(row, fit) - row[terms], fit);
    for (Index j = 0; j < open_; ++j) subtract(used, effects[j], &directions[j * terms]);
    return true;
  }

 private:
  double dot(const double* a, const double* b) const {
    if constexpr (Size == 0) return kernels_.dot(a, b, terms_);
    double total = 0;
#pragma GCC unroll 8
    for (Index i = 0; i != Size; ++i) total += a[i] * b[i];
    return total;
  }

  void subtract(const double* values, double factor, double* out) const {
    if constexpr (Size == 0) return kernels_.subtract_column(values, terms_, 0, factor, out);
#pragma GCC unroll 8
    for (Index i = 0; i != Size; ++i) out[i] -= factor * values[i];
  }

  const columns::Kernels& kernels_;
  Index terms_;
  Index open_;
  Scratch scratch_;
};

// A row that adds nothing is replaced (Koller and Stahel, 2017), so samples have full rank even
// with rare factor levels.
template <Index Size>
bool interpolate(const Matrix& table, Index rows, const Rows& active, Row* sample, Random* spare,
                 double* hypothesis) {
  Interpolation<Size> plane(columns::kernels(), active.size());
  for (Index i = 0; i < plane.size(); ++i) {
    for (Index tries = 0; !plane.pass_through(table.column(sample[i])); ++tries) {
      if (spare == nullptr || tries > rows + 8) return false;
      sample[i] = tries < 8 ? spare->below(rows) : static_cast<Row>((sample[i] + 1) % rows);
    }
  }
  for (Index i = 0; i < plane.size(); ++i) hypothesis[active[i]] = plane.fit()[i];
  return true;
}

constexpr std::array kInterpolators = {interpolate<0>, interpolate<1>, interpolate<2>,
                                       interpolate<3>, interpolate<4>, interpolate<5>,
                                       interpolate<6>, interpolate<7>, interpolate<8>};

}  // namespace

LinearModel::LinearModel(const Design& design, Runner& runner, Index parameters)
    : design_(design), runner_(runner), factoriser_(design) {
  shape_.rows = design.rows;
  shape_.parameters = parameters;
  shape_.hypothesis_size = design.terms();
  shape_.weights = design.weights;
}

void LinearModel::prepare_trials(Index sample_size) {
  const Index rows = design_.rows;
  active_ = factorise(mark_all(rows)).kept();
  const Index terms = active_.size();
  table_ = Matrix(terms + 1, round_up(rows, kTileRows), 0.0);
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < terms; ++i) table_(i, row) = design_.columns[active_[i]](row);
    table_(terms, row) = design_.response()(row);
  }
  shape_.parameters = terms;
  shape_.sample_size = std::max(sample_size, terms);
  shape_.trial_cycles = static_cast<double>(100 + shape_.sample_size * terms * terms) +
                        static_cast<double>(screened_rows(shape_) * (terms + 8)) / 16;
}

bool LinearModel::propose(Row* sample, Random* spare, double* hypothesis) const {
  const Index terms = active_.size();
  if (terms < design_.terms()) std::fill_n(hypothesis, design_.terms(), 0.0);
  const bool is_minimal = shape_.sample_size == terms;
  if (is_minimal || spare != nullptr) {
    const auto through_sample = kInterpolators[terms < kInterpolators.size() ? terms : 0];
    const bool has_full_rank =
        through_sample(table_, design_.rows, active_, sample, spare, hypothesis);
    if (is_minimal || !has_full_rank) return has_full_rank;
    for (Index i = terms; i < shape_.sample_size; ++i) {
      while (std::find(sample, sample + i, sample[i]) != sample + i)
        sample[i] = spare->below(design_.rows);
    }
  }
  Matrix storage;
  const Design rows = design_.subset(Rows(sample, sample + shape_.sample_size), storage);
  Runner alone;
  const Triangle triangle = Factoriser(rows).factorise(mark_all(rows.rows), alone);
  if (triangle.kept().size() < terms) return false;
  const std::vector<double> coefficients = triangle.coefficients();
  std::copy(coefficients.begin(), coefficients.end(), hypothesis);
  return true;
}

void LinearModel::screen(const double* hypotheses, Index rows, double* out) const {
  Scratch scratch(active_.size() * kGroup);
  double* lanes = scratch.data();
  for (Index i = 0; i < active_.size(); ++i) {
    for (Index lane = 0; lane < kGroup; ++lane)
      lanes[i * kGroup + lane] = hypotheses[lane * design_.terms() + active_[i]];
  }
  kernels().residual_lanes(table_.view(), rows, lanes, out);
}

void LinearModel::residuals(const Hypothesis& hypothesis, double* out) const {
  design_.residuals(hypothesis.data(), 1, out, runner_);
}

bool LinearModel::refit(const Marks& members, Hypothesis& hypothesis) const {
  hypothesis = factorise(members).coefficients();
  return true;
}

double LinearModel::response_step() const {
  return recording_step(design_.response().values, design_.rows) * design_.response().factor;
}

double LinearModel::rounding(const Hypothesis& hypothesis) const {
  const auto magnitude = [](const Column& column) {
    return std::abs(column.origin * column.factor) + kUsualReach;
  };
  double total = magnitude(design_.response());
  for (Index term = 0; term < design_.terms(); ++term)
    total += std::abs(hypothesis[term]) * magnitude(design_.columns[term]);
  return kRounding * total;
}

}  // namespace oddpoint::ransac
