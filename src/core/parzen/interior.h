// Sums of a polynomial kernel over the rows that lie well within its reach, in two columns.
//
// Write points as complex numbers. Then a squared distance is (z - w) conj(z - w), and any
// polynomial in it follows from the sums of w^a conj(w)^b over the rows, which are their moments.
// So a tile of rows counts as a few numbers, and only pairs near the kernel's edge are left.
#pragma once

#include <complex>

#include "core/parzen/parzen.h"

namespace oddpoint::parzen {

class Interior {
 public:
  // `weights` are in the order of the `tiles`, with 0 for the padding.
  Interior(const Problem& problem, const Tiles& tiles, const double* weights);

  // Is each row of one tile well within reach of each row of another? Never, if the problem has
  // no such polynomial.
  bool joins(Index one, Index other) const {
    if (boxes_.empty() || one == other) return false;
    const Box& a = boxes_[one];
    const Box& b = boxes_[other];
    const double across = std::abs(a.centre.real() - b.centre.real()) + (a.width + b.width) / 2;
    const double down = std::abs(a.centre.imag() - b.centre.imag()) + (a.height + b.height) / 2;
    return across * across + down * down < squared_reach_;
  }

  // Adds the terms of all such pairs of tiles.
  void add_to(double* totals, Runner& runner) const;

 private:
  using Point = std::complex<double>;
  struct Box {
    Point centre;
    double width;
    double height;
  };

  Index terms() const { return polynomial_.size(); }
  void find_moments(Index tile, Point origin, double* moments) const;
  void add_sums(Index tile, Point origin, const double* moments, double* totals) const;
  void add_group(Index first, Index end, double* totals) const;

  const Tiles& tiles_;
  const double* weights_;
  double width_;
  double squared_reach_;
  std::vector<double> polynomial_;  // in u^2, lowest power first
  std::vector<Box> boxes_;          // of the tiles
};

}  // namespace oddpoint::parzen
