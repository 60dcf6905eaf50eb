// The distribution functions that the core needs.
#pragma once

namespace oddpoint {

// The size that Student's t exceeds, in either direction, with this chance.
double t_quantile(double chance, double freedom);

}  // namespace oddpoint
