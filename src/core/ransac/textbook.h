// RANSAC as Fischler and Bolles (1981) gave it, and as the vignette teaches it.
#pragma once

#include "core/ransac/search.h"

namespace oddpoint::ransac {

// Runs exactly options.max_trials trials at options.threshold. The result's members are the winning
// trial's consensus. There is no result if no sample could be fitted.
std::optional<Consensus> textbook_ransac(const Model& model, const Options& options,
                                         Runner& runner);

}  // namespace oddpoint::ransac
