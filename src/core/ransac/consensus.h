// A fit with the rows that agree with it.
#pragma once

#include <optional>

#include "core/ransac/model.h"

namespace oddpoint::ransac {

// Multiplies each residual by the root of its row's weight.
void standardise_residuals(const Model& model, double* residuals);

// The residuals that agree with a fit: those whose score is within the threshold.
struct Band {
  double threshold = 0;
  // The band's reach below and above the fit, as multiples of the threshold.
  double below = 1;
  double above = 1;
  Buffer widths{};  // each row's against a typical row's; empty if all are 1

  bool is_plain() const { return below == above && widths.empty(); }
  double score(Index row, double residual) const {
    const double size = std::max(-residual / below, residual / above);
    return widths.empty() ? size : size / widths[row];
  }
};

struct Consensus {
  Consensus(const Model& model, Hypothesis start);

  Marks within(const Band& band) const;
  // Makes those rows the members, and says whether that changed them.
  bool gather(const Band& band);
  void keep_only(const Marks& allowed);
  bool refit(const Model& model);
  // Refits until the members are exactly the rows within the band around their own fit.
  void settle(const Model& model, Band& band);
  // Refits the `count` best of the allowed rows, over and over, as least trimmed squares does
  // (Rousseeuw and Van Driessen, 2006). Returns the largest residual among them.
  double concentrate(const Model& model, const Marks& allowed, Index count);

  double weight(const Model& model) const;
  double squares() const;

  Hypothesis hypothesis;
  Index rows;
  Buffer residuals;  // standardised, with zeros up to a whole tile
  Marks members;
  Index size = 0;
};

// The fit to these rows. Those of them that have a finite residual are its members.
std::optional<Consensus> fit_rows(const Model& model, const Marks& rows);

}  // namespace oddpoint::ransac
