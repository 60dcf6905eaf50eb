// The RANSAC loop: draw a sample, fit it, count the rows that agree, and remember the best.
#pragma once

#include "core/parallel.h"
#include "core/ransac/model.h"

namespace oddpoint::ransac {

// How many samples it takes to draw a clean one with this probability. Can be infinite.
double trials_needed(double sample_size, double inlier_share, double probability);

// The number of different samples.
double sample_count(Index rows, Index sample_size);

// Trials are ranked on a model's first rows: this many, or more if it has many parameters.
constexpr Index kScreenedRows = 256;
Index screened_rows(const Model::Shape& shape);

// Is trying every sample about as quick as a search?
bool is_quick_to_exhaust(const Model::Shape& shape);

// The fewest trials that are worth running at once.
constexpr double kFirstBatch = 32;

// Draws samples without replacement.
class Sampler {
 public:
  // Where weights are votes, heavier rows are drawn more often.
  Sampler(const Model::Shape& shape, bool by_weight);

  void draw(Random& random, Row* sample) const;

 private:
  const Model::Shape& shape_;
  Buffer running_weight_;  // empty without weights
};

// With a threshold, trials compete for the most weight within it. Without one they compete at many
// levels, each with half the threshold of the one before, so that one search serves noise of any
// size.
struct Contest {
  bool has_levels;
  double threshold;  // with levels the widest one, a power of two

  double threshold_at(Index level) const { return threshold / static_cast<double>(1U << level); }
};

struct Leader {
  double merit;
  Hypothesis hypothesis;
};

struct TrialLog {
  Rows samples;       // sample_size rows per trial
  Buffer hypotheses;  // NaN where a sample could not be fitted

  void add(const Row* rows, Index row_count, const double* values, Index value_count) {
    samples.insert(samples.end(), rows, rows + row_count);
    hypotheses.insert(hypotheses.end(), values, values + value_count);
  }
};

class Trials {
 public:
  // An exhaustive search takes the samples in order. Otherwise each trial has its own random
  // stream, so neither batches nor threads change it.
  Trials(const Model& model, Contest contest, bool exhaustive, std::uint64_t seed, TrialLog* log);

  void run(Index count, Runner& runner);

  Index done() const { return done_; }
  const Contest& contest() const { return contest_; }
  // The best few trials at each level, best first.
  const std::vector<std::vector<Leader>>& leaders() const { return leaders_; }

 private:
  void next_in_order(Row* sample);
  void run_group(Index first, Index count, Buffer& residuals);
  void promote(Index count);

  const Model& model_;
  const Model::Shape& shape_;
  Index screened_;
  Contest contest_;
  bool exhaustive_;
  std::uint64_t seed_;
  TrialLog* log_;
  Index done_ = 0;
  Rows cursor_;
  Buffer votes_;  // the screened rows' weights
  Sampler sampler_;
  std::vector<std::vector<Leader>> leaders_;

  // The batch in progress.
  Rows samples_;
  Buffer hypotheses_;
  Buffer merits_;
};

}  // namespace oddpoint::ransac
