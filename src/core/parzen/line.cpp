#include "core/parzen/line.h"

#include <cmath>

#include "core/columns/order_statistics.h"
#include "core/eigen_maps.h"
#include "core/parzen/direct.h"

namespace oddpoint::parzen {
namespace {

// With fewer rows or queries, sorting costs more than it saves.
constexpr Index kFewRows = 256;

// The terms of a sum add up to at most this multiple of their weight before they cancel. That is
// 5^3, for the triweight kernel.
constexpr double kMostCancelling = 125;

// A sum with this share of the weight within reach has lost only its last digits.
constexpr double kClearShare = 0.01;

using Terms = Eigen::Array<double, 8, 1>;

// A compact kernel as K(a + b) = sum(of_query(a) * of_row(b)), for a + b from 0 to 1. The first
// term of a row is 1, so its running sum is the weight.
class SplitKernel {
 public:
  explicit SplitKernel(Profile profile) : is_cosine_(profile == Profile::kCosine) {
    if (profile == Profile::kTriangular) powers_.head<2>() << 1, -1;
    const std::vector<double> even = even_polynomial(profile);
    for (Index power = 0; power < even.size(); ++power)
      powers_[signed_size(2 * power)] = even[power];
  }

  Terms of_row(double b) const {
    Terms terms = Terms::Ones();
    if (is_cosine_) {
      terms.segment<2>(1) << std::cos(kPi / 2 * b), std::sin(kPi / 2 * b);
    } else {
      for (int power = 1; power <= kDegree; ++power) terms[power] = terms[power - 1] * b;
    }
    return terms;
  }

  Terms of_query(double a) const {
    Terms terms = powers_;
    if (is_cosine_) {
      terms.segment<2>(1) << std::cos(kPi / 2 * a), -std::sin(kPi / 2 * a);
      return terms;
    }
    // Horner's rule, repeated, moves the polynomial's origin to a.
#pragma GCC unroll 6
    for (int done = 0; done < kDegree; ++done) {
#pragma GCC unroll 6
      for (int power = kDegree - 1; power >= done; --power) terms[power] += a * terms[power + 1];
    }
    return terms;
  }

 private:
  static constexpr int kDegree = 6;
  bool is_cosine_;
  Terms powers_ = Terms::Zero();
};

// Points in rising order, each with the sum and the weight of the earlier ones within its reach.
struct Line {
  Buffer places;
  Buffer weights;
  Buffer sums = Buffer(places.size(), 0.0);
  Buffer reached = Buffer(places.size(), 0.0);
};

void add_exponential(Line& line, double width) {
  for (Index i = 1; i < line.places.size(); ++i) {
    line.sums[i] = (line.sums[i - 1] + line.weights[i - 1]) *
                   std::exp((line.places[i - 1] - line.places[i]) / width);
  }
}

// Subtracting the rows that leave the window would wipe out a small sum. So the window has two
// parts: the `older` rows, summed backwards from a nearby centre, and the `newer` ones since then.
void add_compact(Line& line, const SplitKernel& kernel, double width) {
  const Buffer& places = line.places;
  const double reach = width * std::sqrt(kEdge);
  std::vector<Terms> older;
  Terms newer = Terms::Zero();
  double centre = 0;
  const auto terms_of = [&](Index i) -> Terms {
    return line.weights[i] * kernel.of_row((centre - places[i]) / width);
  };
  for (Index i = 0, first = 0; i < places.size(); ++i) {
    for (; places[i] - places[first] >= reach; ++first) {
      if (!older.empty()) older.pop_back();
    }
    if (older.empty()) {
      centre = places[i];
      newer.setZero();
      Terms total = Terms::Zero();
      for (Index row = i; row-- > first;) older.push_back(total += terms_of(row));
    }
    const Terms window = older.empty() ? newer : newer + older.back();
    line.sums[i] = (kernel.of_query((places[i] - centre) / width) * window).sum();
    line.reached[i] = window[0];
    newer += terms_of(i);
  }
}

}  // namespace

bool suits_line(const Problem& problem) {
  return problem.rows.cols() == 1 && problem.profile != Profile::kGaussian &&
         std::min(problem.rows.rows(), problem.scored().rows()) >= kFewRows;
}

void sum_along_line(const Problem& problem, const Rows& sources, double* sums, Runner& runner) {
  // Queries join the rows as points without weight.
  const Index rows = problem.rows.rows();
  const Index first_query = problem.queries ? rows : 0;
  const Index count = first_query + problem.scored().rows();
  Buffer places(count);
  for (Index i = 0; i < count; ++i)
    places[i] = i < rows ? problem.rows(i, 0) : problem.scored()(i - rows, 0);
  const Rows order = sorted_positions(places.data(), count);

  // The second side is the first in a mirror.
  std::array<Line, 2> sides;
  runner.run(2, 100 * static_cast<double>(count), [&](Index side) {
    Line line{Buffer(count), Buffer(count)};
    for (Index i = 0; i < count; ++i) {
      const Row point = order[side == 0 ? i : count - 1 - i];
      line.places[i] = side == 0 ? places[point] : -places[point];
      line.weights[i] = point < rows ? problem.weight(point) : 0;
    }
    if (problem.is_compact()) {
      add_compact(line, SplitKernel(problem.profile), problem.width);
    } else {
      add_exponential(line, problem.width);
    }
    sides[side] = std::move(line);
  });

  // Where the rows within reach all lie at its edge, the terms cancel, and the tree takes over.
  const double error = kMostCancelling * kEpsilon * std::sqrt(static_cast<double>(rows));
  const double least_share = error / std::max(problem.tolerance, error / kClearShare);
  Rows unsure;
  for (Index i = 0, back = count - 1; i < count; ++i, --back) {
    if (order[i] < first_query) continue;
    const auto query = static_cast<Row>(order[i] - first_query);
    sums[query] = sides[0].sums[i] + sides[1].sums[back];
    if (sums[query] < least_share * (sides[0].reached[i] + sides[1].reached[back]))
      unsure.push_back(query);
  }
  if (!unsure.empty()) TreeSum(problem, sources, unsure, runner).sum(sums, false, runner);
}

}  // namespace oddpoint::parzen
