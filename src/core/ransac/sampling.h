// Which rows of large data a search looks at.
#pragma once

#include "core/ransac/design.h"

namespace oddpoint::ransac {

// A thousand rows show a consensus of a fifth beyond doubt.
constexpr Index kSearchRows = 1024;

struct SampledRows {
  Rows for_trials;  // in random order
  Rows for_noise;   // in the order of the data
};

// Draws `count` rows for the trials, from the `noise_count` on which the noise is learnt.
SampledRows sample_rows(const Design& design, Index count, Index noise_count, std::uint64_t seed);

}  // namespace oddpoint::ransac
