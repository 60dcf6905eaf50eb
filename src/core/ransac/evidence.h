// How much each row counts as evidence for a fit. Copies of a row, and responses that tie, agree
// with a fit whether or not it is right. So they count for less than rows that stand alone.
#pragma once

#include "core/ransac/consensus.h"
#include "core/ransac/tuning.h"

namespace oddpoint::ransac {

// The size from which a consensus is worth finding.
struct LeastSize {
  double share = kSmallestShare;  // of the rows
  double rows_per_parameter = kRowsPerParameter;

  // The fewest of these rows that reach it. A majority always has enough for its parameters.
  double among(const Model& model, double rows) const;
  LeastSize with_slack() const { return {kSizeSlack * share, rows_per_parameter}; }
};

// Rows that lie exactly on a fit only because their response was rounded, or piled up at a limit.
struct Heap {
  Hypothesis hypothesis;  // the fit that passes through them
  double size = 0;
  double step = 0;  // in which the response was recorded; 0 if none shows
};

struct Evidence {
  // `reference` is any fit, and its members are the rows that count. `sample` is what a sample of
  // the same rows has shown, which spares the search for ties.
  Evidence(const Model& model, const Consensus& reference, const Evidence* sample = nullptr);

  // Says whether this fit, among these rows, is a heap that counts for `least` or more.
  bool note_heap(const Model& model, const Hypothesis& hypothesis, const Marks& among,
                 double least);
  // Limits what the rows of the largest heap count for, and likewise those of each heap beside it.
  Evidence without_heaps(const Model& model) const;

  double total() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }
  double count(const Rows& some) const;

  // These have a value for each row, and zeros up to a whole tile.
  Buffer counts;  // 1 for a row that stands alone
  Buffer remote;  // 1 for a leverage point, or else 0

  Index rows;              // that count
  bool is_signed = false;  // or else residuals are distances
  Heap heap;               // the largest so far, with the largest step
  double step = 0;         // in which the response was recorded, or 0

 private:
  void discount_copies(const Model& model, const Consensus& reference);
};

}  // namespace oddpoint::ransac
