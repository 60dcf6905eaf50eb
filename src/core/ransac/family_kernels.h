// Links and deviances, as in McCullagh and Nelder (1989). Included once per instruction level.

ODDPOINT_INLINE Vec exp(Vec x) {
  Vec power[1] = {min(x * kLog2E, splat(1000))};
  exp2<false>(power);
  return power[0];
}

ODDPOINT_INLINE Vec log(Vec x) { return log2(x) * (1 / kLog2E); }

// The mean at a linear predictor, and its slope there.
ODDPOINT_INLINE void invert_link(const Family& family, Vec eta, Vec& mean, Vec& slope) {
  using Link = Family::Link;
  if (family.link == Link::kPower) {
    mean = family.power == 1 ? eta : family.power == -1 ? 1.0 / eta : pow(eta, 1 / family.power);
    slope = family.power == 1 ? splat(1) : mean / (family.power * eta);
    return;
  }
  if (family.link == Link::kLog) {
    mean = slope = exp(eta);
  } else if (family.link == Link::kLogit) {
    mean = 1.0 / (1.0 + exp(-eta));
    slope = mean * (1.0 - mean);
  } else if (family.link == Link::kCloglog) {
    mean = 1.0 - exp(-exp(eta));
    slope = exp(eta - exp(eta));
  } else {
    const bool is_probit = family.link == Link::kProbit;
    for (Index lane = 0; lane < kLanes; ++lane) {
      mean[lane] =
          is_probit ? std::erfc(-eta[lane] / std::sqrt(2.0)) / 2 : 0.5 + std::atan(eta[lane]) / kPi;
    }
    slope = is_probit ? exp(-0.5 * eta * eta) / std::sqrt(2 * kPi) : 1 / kPi / (1.0 + eta * eta);
  }
  // As in glm(), no mean reaches 0, and no chance reaches 1.
  mean = max(mean, splat(kEpsilon));
  if (family.link != Link::kLog) mean = min(mean, splat(1 - kEpsilon));
  slope = max(slope, splat(kEpsilon));
}

// Half the unit deviance of y, and the variance at the mean.
ODDPOINT_INLINE Vec half_deviance(const Family& family, Vec y, Vec mean, Vec& variance) {
  const Vec gap = y - mean;
  switch (family.variance) {
    case Family::Variance::kConstant:
      variance = splat(1);
      return gap * gap / 2.0;
    case Family::Variance::kMean:
      variance = mean;
      return y * log(y / mean) - gap;
    case Family::Variance::kSquare:
      variance = mean * mean;
      return gap / mean - log(y / mean);
    case Family::Variance::kCube:
      variance = mean * mean * mean;
      return gap * gap / (2.0 * y * mean * mean);
    case Family::Variance::kBinomial:
      variance = mean * (1.0 - mean);
      return y * log(y / mean) + (1.0 - y) * log((1.0 - y) / (1.0 - mean));
    default:
      variance = mean + mean * mean / family.theta;
      return y * log(y / mean) -
             (y + family.theta) * log((y + family.theta) / (mean + family.theta));
  }
}

ODDPOINT_TARGET inline void working_values(const Family& family, const WorkingRows& rows) {
  const double lowest = family.variance == Family::Variance::kConstant ? -kInfinity : 0;
  for (Index row = 0; row < rows.count; row += kLanes) {
    const Index count = rows.count - row;
    const Vec y = load_some(rows.observed + row, count, 1);
    Vec mean{}, slope{}, variance{};
    invert_link(family, load_some(rows.linear_predictors + row, count, 1), mean, slope);
    const Vec half = half_deviance(family, y, mean, variance);
    const Vec size = sqrt(max(2.0 * half, Vec{}));
    const auto is_possible = (mean > lowest) & (variance > 0.0) & (half < kInfinity);
    store_some(rows.residuals + row, count, is_possible ? (y < mean ? -size : size) : splat(kNaN));
    store_some(rows.steps + row, count, is_possible ? (y - mean) / slope : Vec{});
    store_some(rows.weights + row, count, is_possible ? slope * slope / variance : Vec{});
  }
}
