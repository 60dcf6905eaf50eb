#include "core/columns/step.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/columns/order_statistics.h"

namespace oddpoint {
namespace {

using Values = std::vector<double>;

// This many different values show a step as well as all of them do.
constexpr Index kMostValues = 64;

// Four gaps on a grid have its step as their greatest common divisor 92% of the time.
constexpr Index kGapsInRun = 4;

// A subtraction such as 700.3 - 700.2 has the rounding error of its larger operands. So a
// difference of this share of the values' spread is none either.
constexpr double kLeastDifference = 1e-10;

// A divisor must be this many times its own rounding error, or it is found by chance.
constexpr double kClearOfError = 100;

// What is left of 0.1 + 0.2 - 0.3: a tiny number with only a few binary digits.
bool is_cancelled(double value) {
  int exponent = 0;
  const double digits = std::ldexp(std::frexp(value, &exponent), 8);
  return std::abs(value) < kLeastDifference && digits == std::round(digits);
}

// The first different values, in rising order.
Values different_values(const double* values, Index count) {
  Values found;
  for (Index i = 0; i < count && found.size() < kMostValues; ++i) {
    if (std::isnan(values[i]) || (i > 0 && values[i] == values[i - 1])) continue;
    const auto place = std::lower_bound(found.begin(), found.end(), values[i]);
    if (place == found.end() || *place != values[i]) found.insert(place, values[i]);
  }
  std::replace_if(found.begin(), found.end(), is_cancelled, 0.0);
  return found;
}

double median_deviation(Values values) {
  const double centre = values[values.size() / 2];
  for (double& value : values) value = std::abs(value - centre);
  return median(values.data(), values.size());
}

// 1 for whole numbers, 0.01 for 2.75.
double last_decimal_digit(const Values& values) {
  double digit = 1;
  for (const double value : values) {
    while (std::abs(std::remainder(value, digit)) > kRoundingError * std::abs(value)) digit /= 10;
  }
  return digit;
}

struct Length {
  double value;
  double error;
};

// Euclid's algorithm, which stops at a remainder that is within the rounding error.
Length common_divisor(Length a, Length b) {
  while (b.value > b.error) {
    const double times = std::round(a.value / b.value);
    a = std::exchange(b, {std::abs(a.value - times * b.value), a.error + times * b.error});
  }
  return a;
}

}  // namespace

double recording_step(const double* values, Index count) {
  const Values sorted = different_values(values, count);
  if (sorted.empty()) return 0;
  const double least = kLeastDifference * median_deviation(sorted);
  Values kept = {sorted[0]};
  std::vector<Length> gaps;
  for (const double value : sorted) {
    const double size = std::max(std::abs(value), std::abs(kept.back()));
    const double gap = value - kept.back();
    if (gap <= std::max(kRoundingError * size, least)) continue;
    kept.push_back(value);
    gaps.push_back({gap, 4 * std::numeric_limits<double>::epsilon() * size + least});
  }
  if (gaps.size() < 2) return last_decimal_digit(kept);

  // Each run of neighbouring gaps gives a divisor, and a stray value spoils only its own runs.
  const Index run = std::min(kGapsInRun, gaps.size());
  Values divisors;
  for (Index first = 0; first + run <= gaps.size(); ++first) {
    // From the smallest gap up, the errors grow least.
    std::vector<Length> own(&gaps[first], &gaps[first] + run);
    std::sort(own.begin(), own.end(), [](Length a, Length b) { return a.value < b.value; });
    Length divisor = own[0];
    for (Index i = 1; i < run; ++i) divisor = common_divisor(own[i], divisor);
    divisors.push_back(divisor.value > kClearOfError * divisor.error ? divisor.value : 0);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors[(divisors.size() - 1) / 2];
}

}  // namespace oddpoint
