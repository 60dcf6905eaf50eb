#include "core/parzen/interior.h"

#include "core/columns/kernels.h"

namespace oddpoint::parzen {
namespace {

// Nearer the edge than this share of the bandwidth, a term could be lost in the moments' rounding.
constexpr double kInnerReach = 0.99;
// That rounding stays far below this tolerance.
constexpr double kLeastTolerance = 1e-7;

// With fewer rows, few tiles are small enough to lie within reach.
constexpr Index kFewRows = 4000;

// Up to this many neighbouring tiles share an origin, and so the moments around it.
constexpr Index kGroupTiles = 128;

constexpr Index kMostTerms = std::size(kCosineCoarse) + 1;

// The cosine kernel is a polynomial too, well within the tolerance.
std::vector<double> polynomial_of(Profile profile) {
  if (profile != Profile::kCosine) return even_polynomial(profile);
  std::vector<double> product(kMostTerms, 0.0);
  for (Index power = 0; power + 1 < kMostTerms; ++power) {
    product[power] += kCosineCoarse[power];
    product[power + 1] -= kCosineCoarse[power];
  }
  return product;
}

double binomial(Index n, Index k) {
  double count = 1;
  for (Index i = 1; i <= k; ++i) count *= static_cast<double>(n + 1 - i) / static_cast<double>(i);
  return count;
}

// For each row of a tile, at w bandwidths from an origin: the powers of w, and those of |w|^2.
struct Powers {
  using Lanes = std::array<double, kTileRows>;
  std::array<Lanes, kMostTerms> real, imag, radial;

  Powers(const double* tile, std::complex<double> origin, double width,
         Index terms) {  // NOLINT(*-member-init)
    real[0].fill(1);
    imag[0].fill(0);
    radial[0].fill(1);
    const auto rescale = columns::kernels().rescale;
    rescale(tile, kTileRows, origin.real(), 1 / width, real[1].data());
    rescale(tile + kTileRows, kTileRows, origin.imag(), 1 / width, imag[1].data());
    const Lanes x = real[1];
    const Lanes y = imag[1];
    for (Index power = 1; power < terms; ++power) {
      const Lanes re = real[power - 1];
      const Lanes im = imag[power - 1];
      const Lanes size = radial[power - 1];
      for (Index i = 0; i < kTileRows; ++i) {
        real[power][i] = re[i] * x[i] - im[i] * y[i];
        imag[power][i] = re[i] * y[i] + im[i] * x[i];
        radial[power][i] = size[i] * (x[i] * x[i] + y[i] * y[i]);
      }
    }
  }
};

}  // namespace

Interior::Interior(const Problem& problem, const Tiles& tiles, const double* weights)
    : tiles_(tiles),
      weights_(weights),
      width_(problem.width),
      squared_reach_(std::pow(kInnerReach * problem.width, 2)),
      polynomial_(polynomial_of(problem.profile)) {
  if (polynomial_.empty() || tiles.cols() != 2 || problem.metric.power != 2 ||
      problem.tolerance < kLeastTolerance || tiles.rows() < kFewRows)
    return;
  for (Index first = 0; first < tiles.rows(); first += kTileRows) {
    std::array<double, 2> x{};
    std::array<double, 2> y{};
    columns::kernels().find_range(tiles.point(first), kTileRows, x.data());
    columns::kernels().find_range(tiles.point(first) + kTileRows, kTileRows, y.data());
    boxes_.push_back({{x[0] / 2 + x[1] / 2, y[0] / 2 + y[1] / 2}, x[1] - x[0], y[1] - y[0]});
  }
}

// The moment (b, a) is the conjugate of (a, b). So for a > b, the real part is kept at (a, b) and
// the imaginary part at (b, a).
void Interior::find_moments(Index tile, Point origin, double* moments) const {
  const auto dot = columns::kernels().dot;
  const Powers w(tiles_.point(tile * kTileRows), origin, width_, terms());
  for (Index b = 0; b < terms(); ++b) {
    Powers::Lanes weighted = w.radial[b];
    for (Index i = 0; i < kTileRows; ++i) weighted[i] *= weights_[tile * kTileRows + i];
    for (Index a = b; a < terms(); ++a) {
      moments[b * terms() + a] = dot(weighted.data(), w.imag[a - b].data(), kTileRows);
      moments[a * terms() + b] = dot(weighted.data(), w.real[a - b].data(), kTileRows);
    }
  }
}

// By the binomial theorem, the sum at z is a polynomial with terms z^i conj(z)^j.
void Interior::add_sums(Index tile, Point origin, const double* moments, double* totals) const {
  const Powers z(tiles_.point(tile * kTileRows), origin, width_, terms());
  for (Index j = 0; j < terms(); ++j) {
    for (Index i = j; i < terms(); ++i) {
      double real = 0;
      double imag = 0;
      for (Index k = i; k < terms(); ++k) {
        const double factor = polynomial_[k] * binomial(k, i) * binomial(k, j);
        real += factor * moments[(k - j) * terms() + k - i];
        imag += factor * moments[(k - i) * terms() + k - j];
      }
      // The term for (j, i) is the conjugate of this one.
      const double times = i == j ? 1 : (i + j) % 2 == 0 ? 2 : -2;
      for (Index row = 0; row < kTileRows; ++row) {
        totals[tile * kTileRows + row] +=
            times * z.radial[j][row] * (real * z.real[i - j][row] + imag * z.imag[i - j][row]);
      }
    }
  }
}

void Interior::add_group(Index first, Index end, double* totals) const {
  const Point origin = boxes_[first].centre;
  const Index size = terms() * terms();
  const auto subtract = columns::kernels().subtract_column;
  Matrix sums(size, end - first, 0);
  Buffer moments(size);
  for (Index other = 0; other < boxes_.size(); ++other) {
    if (std::norm(boxes_[other].centre - origin) > 4 * width_ * width_) continue;
    bool is_known = false;
    for (Index tile = first; tile < end; ++tile) {
      if (!joins(tile, other)) continue;
      if (!std::exchange(is_known, true)) find_moments(other, origin, moments.data());
      subtract(moments.data(), size, 0, -1, sums.column(tile - first));
    }
  }
  for (Index tile = first; tile < end; ++tile) {
    if (sums(0, tile - first) > 0) add_sums(tile, origin, sums.column(tile - first), totals);
  }
}

// Powers cancel far from their origin, so each group of tiles lies within a bandwidth of its own.
void Interior::add_to(double* totals, Runner& runner) const {
  std::vector<Index> starts;
  for (Index tile = 0; tile < boxes_.size(); ++tile) {
    if (starts.empty() || tile - starts.back() == kGroupTiles ||
        std::abs(boxes_[tile].centre - boxes_[starts.back()].centre) > width_)
      starts.push_back(tile);
  }
  starts.push_back(boxes_.size());
  runner.run(starts.size() - 1, 10 * std::pow(static_cast<double>(boxes_.size()), 2),
             [&](Index group) { add_group(starts[group], starts[group + 1], totals); });
}

}  // namespace oddpoint::parzen
