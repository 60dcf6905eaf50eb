// Hot-deck imputation: a gap takes its value from the most similar row that has one.
#pragma once

#include "core/parallel.h"

namespace oddpoint::screen {

// Fills the NaN cells of the column-major `rows` in place. A column that no donor has gets 0.
void fill_gaps(MatrixView donors, double* rows, Index count, Runner& runner);

}  // namespace oddpoint::screen
