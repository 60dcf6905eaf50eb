#include "core/ransac/textbook.h"

namespace oddpoint::ransac {

std::optional<Consensus> textbook_ransac(const Model& model, const Options& options,
                                         Runner& runner) {
  const Sampler sampler(model.shape(), true);
  Rows sample(model.shape().sample_size);
  Hypothesis hypothesis(model.shape().hypothesis_size);
  std::optional<Consensus> best;

  for (Index trial = 0; trial < options.max_trials; ++trial) {
    runner.poll(static_cast<double>(trial) / static_cast<double>(options.max_trials));

    // 1. Draw n rows at random.
    Random random(options.seed, trial);
    sampler.draw(random, sample.data());

    // 2. Fit the model to just those rows.
    const bool is_fitted = model.propose(sample.data(), nullptr, hypothesis.data());
    if (!is_fitted) std::fill(hypothesis.begin(), hypothesis.end(), kNaN);
    if (options.log != nullptr)
      options.log->add(sample.data(), sample.size(), hypothesis.data(), hypothesis.size());
    if (!is_fitted) continue;

    // 3. Count the rows within the threshold of that fit. They are its consensus.
    Consensus consensus(model, hypothesis);
    consensus.gather({std::max(*options.threshold, model.rounding(hypothesis))});

    // 4. Repeat k times, and keep the trial with the largest consensus.
    if (!best || consensus.weight(model) > best->weight(model)) best = std::move(consensus);
  }

  // 5. Refit that consensus by least squares.
  if (best) best->refit(model);
  return best;
}

}  // namespace oddpoint::ransac
