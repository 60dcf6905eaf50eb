// The search for one shape among any number of points.
#pragma once

#include "core/ransac/search.h"
#include "core/ransac/shape_model.h"

namespace oddpoint::ransac {

// The arguments are those of a ShapeModel. The hypothesis is settled on all the points.
Outcome find_shape(Form form, MatrixView points, Recording recording, Options options,
                   Runner& runner);

}  // namespace oddpoint::ransac
