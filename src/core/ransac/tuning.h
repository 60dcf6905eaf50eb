// Every constant by which the core chooses a fit without a threshold, with its reason. Prices and
// margins are in units of log likelihood.
#pragma once

#include "core/matrix.h"

namespace oddpoint::ransac {

// ---- What counts as a consensus

// The search is ready for four outliers to each inlier.
constexpr double kSmallestShare = 0.2;
// A shape is often one of several among clutter, as a square's wall is.
constexpr double kSmallestShape = 0.05;
// A consensus may come out this much smaller than it is, since the background claims its edges.
constexpr double kSizeSlack = 0.8;
// A minority needs this many rows for each coefficient, or chance alone would line some up.
constexpr double kRowsPerParameter = 6;
// A shape needs only as many points again as define it, since it is then tested against chance.
constexpr double kPointsPerParameter = 2;
// Robust standard deviations from a predictor's median, beyond which a row is a leverage point.
constexpr double kRemote = 3.5;

// ---- The noise

// Noise can be this many times wider on one side. Least squares would blur a sharper edge.
constexpr double kMostSkew = 6;
// And this many times wider at one end, so that it cannot shrink onto a few rows there.
constexpr double kMostGrowth = 20;
// Degrees of freedom of heavy tails: 3 is the least with a variance, and 7 is midway to normal.
constexpr double kTailFreedoms[] = {7, 3};
// A parameter costs this, plus half the log of the rows as in BIC. Then about 1 normal sample in
// 100 is given another shape.
constexpr double kPrice = 1;

// ---- The background

// It is at least this many times broader than the noise, or it would be the noise's own tail.
constexpr double kBroader = 3;
// That factor rises by this times the share of outliers: a bolder claim needs a sharper contrast.
constexpr double kBroaderPerShare = 5;
// In few rows, some of them always lie close to a line, so their scale comes out too small. The
// factor then grows by this over the inliers' degrees of freedom.
constexpr double kBroaderPerFreedom = 8;
// What a split into inliers and outliers must gain for each outlier, times the share of inliers. No
// model is exact, so significance is not enough. Less makes the verdict on long tails jump, and
// more loses planes among 80% outliers.
constexpr double kMargin = 0.53;
// Up to this many rows, the margin guards against chance alone, which then misleads the most.
constexpr double kFewRows = 20;
// Where noise that is not normal could explain the outliers, they must beat it by a multiple of its
// price: this times their share, over the root of the rows. It keeps false flags under 2% for 30
// rows of log-normal noise.
constexpr double kDoubt = 55;
// That multiple is at most this, so that a clear group of outliers always wins.
constexpr double kMostDoubt = 2;

// ---- The threshold

// An inlier's chance of a flag. For normal noise, that is 3.5 standard deviations.
constexpr double kLeastChance = 0.0004;
// Where outliers crowd the band, the chance can rise to this, which is 2.6 standard deviations.
constexpr double kMostChance = 0.01;
// A heavy tail ends where the next residual is this many times the last. Even the heaviest
// tail that we allow has such a gap in only 1 sample of 8.
constexpr double kWidestStep = 2;

// ---- Ties

// Tied values form a heap from this share of the rows on. A lone heap counts for no more.
constexpr double kHeapShare = 0.08;
// This share of a set of rows is most of them.
constexpr double kMost = 2.0 / 3;
// This share of the other rows lies on one side of a floor. The rest may be outliers.
constexpr double kOneSided = 0.85;
// Values trail off from a floor if their lower quartile is under this share of their median. It is
// 0.5 for evenly spread values, and near 1 for a group that lies apart.
constexpr double kTrailing = 0.6;

// ---- The effort

// More rows can prove a smaller consensus, so a search that finds few outliers gets more trials.
constexpr double kTrialsPerRow = 30;
// Trials that only guard against a hidden consensus may cost this much, about 10 milliseconds.
constexpr double kTrialCycles = 3e7;
// Fits whose rows and scales differ by less than this share are the same fit.
constexpr double kSameFit = 0.05;
// This many of the best fits under normal noise are tried with the other shapes of noise.
constexpr Index kFinalists = 3;

}  // namespace oddpoint::ransac
