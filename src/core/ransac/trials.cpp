#include "core/ransac/trials.h"

#include <cmath>

#include "core/ransac/kernels.h"

namespace oddpoint::ransac {

using simd::kGroup;

namespace {

// Every sample is tried if there are at most this many, and they take at most this many cycles.
constexpr double kMostExhausted = 20000;
constexpr double kMostExhaustingCycles = 5e7;

// So that the rows of a sample are a small part of those that rank it.
constexpr Index kScreenedRowsPerParameter = 8;

// The best trial on the screened rows may not be the best on all, so several are kept. Each of
// many levels keeps fewer than a single threshold does.
constexpr Index kLeaders = 8;
constexpr Index kLeadersPerLevel = 2;

}  // namespace

double trials_needed(double sample_size, double inlier_share, double probability) {
  const double clean = std::pow(inlier_share, sample_size);
  if (clean <= 0) return kInfinity;
  return std::max(1.0, std::ceil(std::log1p(-probability) / std::log1p(-clean)));
}

double sample_count(Index rows, Index sample_size) {
  double count = 1;
  for (Index i = 1; i <= std::min(sample_size, rows - sample_size); ++i) {
    count = count * static_cast<double>(rows + 1 - i) / static_cast<double>(i);
  }
  return count;
}

Index screened_rows(const Model::Shape& shape) {
  return std::min(shape.rows,
                  std::max(kScreenedRows, kScreenedRowsPerParameter * shape.parameters));
}

bool is_quick_to_exhaust(const Model::Shape& shape) {
  const double most = std::min(kMostExhausted, kMostExhaustingCycles / shape.trial_cycles);
  return screened_rows(shape) == shape.rows && sample_count(shape.rows, shape.sample_size) <= most;
}

Sampler::Sampler(const Model::Shape& shape, bool by_weight) : shape_(shape) {
  if (shape.weights == nullptr || !by_weight) return;
  running_weight_.resize(shape.rows);
  std::partial_sum(shape.weights, shape.weights + shape.rows, running_weight_.begin());
}

void Sampler::draw(Random& random, Row* sample) const {
  for (Index i = 0; i < shape_.sample_size; ++i) {
    Row row = random.below(shape_.rows);
    if (!running_weight_.empty()) {
      const double point = random.uniform() * running_weight_.back();
      row =
          static_cast<Row>(std::lower_bound(running_weight_.begin(), running_weight_.end(), point) -
                           running_weight_.begin());
    }
    while (std::find(sample, sample + i, row) != sample + i) row = random.below(shape_.rows);
    sample[i] = row;
  }
}

Trials::Trials(const Model& model, Contest contest, bool exhaustive, std::uint64_t seed,
               TrialLog* log)
    : model_(model),
      shape_(model.shape()),
      screened_(screened_rows(shape_)),
      contest_(contest),
      exhaustive_(exhaustive),
      seed_(seed),
      log_(log),
      cursor_(first_rows(shape_.sample_size)),
      votes_(screened_, 1.0),
      sampler_(shape_, !contest.has_levels),
      leaders_(contest.has_levels ? kThresholdLevels : 1) {
  if (shape_.weights != nullptr) std::copy_n(shape_.weights, screened_, votes_.begin());
}

void Trials::next_in_order(Row* sample) {
  const Index size = shape_.sample_size;
  std::copy_n(cursor_.begin(), size, sample);
  Index at = size - 1;
  while (at > 0 && cursor_[at] == shape_.rows - size + at) --at;
  std::iota(cursor_.data() + at, cursor_.data() + size, cursor_[at] + 1);
}

void Trials::run_group(Index first, Index count, Buffer& residuals) {
  const Index size = shape_.hypothesis_size;
  double* hypotheses = &hypotheses_[first * size];
  for (Index lane = 0; lane < kGroup; ++lane) {
    Row* sample = &samples_[(first + lane) * shape_.sample_size];
    Random random(seed_, done_ + first + lane);
    if (lane < count && !exhaustive_) sampler_.draw(random, sample);
    if (lane >= count ||
        !model_.propose(sample, exhaustive_ ? nullptr : &random, hypotheses + lane * size)) {
      std::fill_n(hypotheses + lane * size, size, kNaN);
    }
  }
  model_.screen(hypotheses, screened_, residuals.data());
  for (Index row = 0; shape_.weights != nullptr && row < screened_; ++row) {
    const double root = std::sqrt(shape_.weights[row]);
    for (Index lane = 0; lane < kGroup; ++lane) residuals[row * kGroup + lane] *= root;
  }
  double* merits = &merits_[first * leaders_.size()];
  if (contest_.has_levels) {
    kernels().halving_merits(residuals.data(), screened_, contest_.threshold, merits);
  } else {
    kernels().band_merits(residuals.data(), votes_.data(), screened_, contest_.threshold, merits);
  }
}

void Trials::promote(Index count) {
  const Index places = contest_.has_levels ? kLeadersPerLevel : kLeaders;
  const Index levels = leaders_.size();
  for (Index level = 0; level < levels; ++level) {
    std::vector<Leader>& best = leaders_[level];
    double bar = best.size() < places ? 0 : best.back().merit;
    for (Index first = 0; first < count; first += kGroup) {
      const double* merits = &merits_[first * levels + level * kGroup];
      for (Index lane = 0; lane < kGroup; ++lane) {
        const double merit = merits[lane];
        if (merit <= bar) continue;
        const double* hypothesis = &hypotheses_[(first + lane) * shape_.hypothesis_size];
        if (best.size() < places) best.emplace_back();
        best.back().merit = merit;
        best.back().hypothesis.assign(hypothesis, hypothesis + shape_.hypothesis_size);
        for (Index at = best.size() - 1; at > 0 && merit > best[at - 1].merit; --at)
          std::swap(best[at], best[at - 1]);
        if (best.size() == places) bar = best.back().merit;
      }
    }
  }
}

void Trials::run(Index count, Runner& runner) {
  // Cheap trials go in batches that fit the cache, dear ones in batches worth sharing out.
  const Index batch = shape_.hypothesis_size > 1000                ? kGroup
                      : count < 8192 && shape_.trial_cycles < 4000 ? 128
                                                                   : 4096;
  const Index room = round_up(std::min(batch, count), kGroup);
  samples_.resize(room * shape_.sample_size);
  hypotheses_.resize(room * shape_.hypothesis_size);
  merits_.resize(room * leaders_.size());

  for (Index start = 0; start < count; start += batch) {
    const Index size = std::min(batch, count - start);
    if (exhaustive_) {
      for (Index i = 0; i < size; ++i) next_in_order(&samples_[i * shape_.sample_size]);
    }
    runner.set_step(start / batch, ceil_div(count, batch));
    runner.run_ranges(ceil_div(size, kGroup), kGroup * shape_.trial_cycles,
                      [&](Index begin, Index end) {
                        Buffer residuals(round_up(screened_, kTileRows) * kGroup);
                        for (Index first = begin * kGroup; first < end * kGroup; first += kGroup) {
                          run_group(first, std::min(kGroup, size - first), residuals);
                        }
                      });
    promote(size);
    if (log_ != nullptr) {
      log_->add(samples_.data(), size * shape_.sample_size, hypotheses_.data(),
                size * shape_.hypothesis_size);
    }
    done_ += size;
  }
}

}  // namespace oddpoint::ransac
