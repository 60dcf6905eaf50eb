// Coefficients that rest on so few rows that random samples seldom get them right.
#pragma once

#include "core/ransac/consensus.h"
#include "core/ransac/linear_model.h"

namespace oddpoint::ransac {

// A rare factor level has its coefficient from one sampled row, or from none. Moves each such
// coefficient to where most of its level's rows agree, and returns whether any moved. `sparse`
// lists the terms that are 0 in most rows.
bool rescue_rare_levels(const LinearModel& model, const Band& band, const Rows& sparse,
                        Consensus& consensus, Runner& runner);

}  // namespace oddpoint::ransac
