#include "core/parzen/sample.h"

#include <cmath>

#include "core/neighbors/distinct.h"

namespace oddpoint::parzen {
namespace {

// Squares of coordinates within this stay in single precision's range, in any number of columns.
constexpr double kFarthest = 1e15;

// A smaller sum may consist of the terms at which the kernel levels off.
constexpr float kSmallestSum = 1e-25F;

// Coordinates in which the kernel is 2^-(squared distance), around a row of the sample.
class Coordinates {
 public:
  Coordinates(const Problem& problem, Row centre) {
    for (Index col = 0; col < problem.rows.cols(); ++col) {
      origin_.push_back(problem.rows.raw(centre, col));
      factor_.push_back(problem.rows.factor[col] * std::sqrt(0.5 / std::log(2.0)) / problem.width);
    }
  }

  float operator()(double raw, Index col) const {
    const double value = (raw - origin_[col]) * factor_[col];
    return static_cast<float>(std::abs(value) < kFarthest ? value
                                                          : std::copysign(kFarthest, value));
  }

 private:
  Buffer origin_;
  Buffer factor_;
};

// The sample's distinct rows, as a SampleJob reads them. A fitted row that equals one of them must
// not count itself. Which of its copies were sampled makes no difference.
std::vector<float> pack_sources(const Problem& problem, const Rows& sample, const double* shares,
                                const Coordinates& at) {
  const Index dim = problem.rows.cols();
  const DistinctRows distinct(problem.rows, sample);
  Buffer weights(distinct.size(), 0.0);
  Rows order;  // of first appearance, which does not depend on the columns' order or signs
  for (Index i = 0; i < sample.size(); ++i) {
    const Row group = distinct.group[sample[i]];
    if (weights[group] == 0 && shares[i] > 0) order.push_back(group);
    weights[group] += shares[i];
  }
  // An odd number is made even by the last row again, without weight.
  std::vector<float> sources(round_up(order.size(), 2) * (dim + 2));
  for (Index i = 0; i < round_up(order.size(), 2); ++i) {
    const Row group = order[std::min(i, order.size() - 1)];
    float* source = &sources[i * (dim + 2)];
    for (Index col = 0; col < dim; ++col)
      source[col] = at(problem.rows.raw(distinct.first[group], col), col);
    if (i == order.size()) break;
    const double own = problem.queries ? 0 : weights[group] / distinct.copies[group];
    source[dim] = static_cast<float>(weights[group]);
    source[dim + 1] = static_cast<float>(weights[group] - own);
  }
  return sources;
}

}  // namespace

void log_sample_sums(const Problem& problem, const Rows& sample, const double* shares,
                     const Rows& chosen, double log_offset, double* log_sums, Runner& runner) {
  const Index dim = problem.rows.cols();
  const Coordinates at(problem, sample[0]);
  const std::vector<float> sources = pack_sources(problem, sample, shares, at);

  const MatrixView raw = problem.scored().raw;
  const Index count = chosen.empty() ? raw.rows : chosen.size();
  const auto sum_blocks = [&](Index begin, Index end) {
    std::vector<float> queries(dim * kSampleQueries);
    std::array<float, kSampleQueries> sums{};
    std::array<float, kSampleQueries> nearest{};
    const SampleJob job = {dim,         queries.data(), sources.data(), sources.size() / (dim + 2),
                           sums.data(), nearest.data()};
    for (Index first = begin * kSampleQueries; first < end * kSampleQueries;
         first += kSampleQueries) {
      const Index size = std::min(kSampleQueries, count - first);
      for (Index col = 0; col < dim; ++col) {
        for (Index i = 0; i < size; ++i)
          queries[col * kSampleQueries + i] =
              at(raw(chosen.empty() ? first + i : chosen[first + i], col), col);
      }
      nearest.fill(std::numeric_limits<float>::max());
      kernels().sample_sums(job, false);
      const std::array<float, kSampleQueries> plain = sums;
      if (*std::min_element(plain.begin(), plain.begin() + size) < kSmallestSum)
        kernels().sample_sums(job, true);
      for (Index i = 0; i < size; ++i) {
        log_sums[first + i] =
            log_offset + (plain[i] < kSmallestSum ? std::log(sums[i]) - std::log(2.0) * nearest[i]
                                                  : std::log(plain[i]));
      }
    }
  };
  const auto cycles = static_cast<double>(kSampleQueries * sample.size() * (8 + dim)) / 16;
  runner.run_share(ceil_div(count, kSampleQueries), cycles, sum_blocks);
}

}  // namespace oddpoint::parzen
