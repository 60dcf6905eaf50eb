"""Runs one Python peer: peers.py NAME INPUT OUTPUT SETTING.

Writes the seconds, the peak megabytes and the answer. Exits with 3 if the peer is not installed.
"""

import resource
import statistics
import sys
import time
import warnings


def numpy_gram(x, _):
    return [(x @ x.T)[0, 0]]


def isolation_forest(x, _):
    from sklearn.ensemble import IsolationForest

    return IsolationForest(random_state=0).fit(x).score_samples(x)


def pyod(x, k):
    from pyod.models.abod import ABOD

    # It counts a row among its own neighbours.
    return -ABOD(n_neighbors=int(k) + 1).fit(x).decision_scores_


def sklearn_neighbors(x, k):
    from sklearn.neighbors import NearestNeighbors

    # Brute force is its faster choice on this data.
    return NearestNeighbors(n_neighbors=int(k), algorithm="brute").fit(x).kneighbors()[0][:, 0]


def mlpack_neighbors(x, k):
    import mlpack

    return mlpack.knn(reference=x.copy(), k=int(k))["distances"][:, 0]


def scipy(x, h):
    from scipy.stats import gaussian_kde

    # SciPy scales its kernel by the data's covariance, so that is replaced.
    estimate = gaussian_kde(x.T)
    estimate.cho_cov = h * np.eye(x.shape[1])
    return estimate(x.T)


def numpy_blocked(x, h):
    z = x / h
    half = 0.5 * (z * z).sum(axis=1)
    total = np.empty(len(z))
    for first in range(0, len(z), 32):
        block = z[first : first + 32] @ z.T
        block -= half
        block -= half[first : first + 32, None]
        total[first : first + 32] = np.exp(block, out=block).sum(axis=1)
    return total / len(z) / (2 * np.pi * h * h) ** (x.shape[1] / 2)


def mlpack_kde(x, h):
    import mlpack

    return mlpack.kde(reference=x.copy(), query=x.copy(), bandwidth=h, rel_error=0.0)["predictions"]


def sklearn_kde(x, h):
    from sklearn.neighbors import KernelDensity

    return np.exp(KernelDensity(bandwidth=h).fit(x).score_samples(x))


def sklearn_ransac(x, threshold):
    from sklearn.linear_model import RANSACRegressor

    model = RANSACRegressor(residual_threshold=threshold or None, random_state=0)
    fit = model.fit(x[:, :-1], x[:, -1]).estimator_
    return [fit.intercept_, *fit.coef_]


def sklearn_planes(x, rows):
    """Fits to data sets of `rows` rows each, stacked in x: by default, then with 3 sd."""
    parts = np.split(x, len(x) // int(rows))
    return np.concatenate([sklearn_ransac(part, limit) for limit in (0, 3) for part in parts])


AS_SURE_AS_ODDPOINT = {"stop_probability": 0.9999, "max_trials": 100_000, "rng": 0}


def skimage_line(x, threshold):
    from skimage.measure import LineModelND, ransac

    line, _ = ransac(x, LineModelND, 2, threshold, **AS_SURE_AS_ODDPOINT)
    return [line.direction[1] / line.direction[0]]


def skimage_circle(x, threshold):
    from skimage.measure import CircleModel, ransac

    circle, _ = ransac(x, CircleModel, 3, threshold, **AS_SURE_AS_ODDPOINT)
    return [circle.radius]


def main(name, source, target, setting):
    numbers = np.fromfile(source)
    x = np.ascontiguousarray(numbers[2:].reshape(numbers[:2].astype(int), order="F"))
    del numbers
    peer = globals()[name]
    # A small run first, for imports and just-in-time compilation.
    if name != "sklearn_planes":
        peer(x[:100], float(setting))
    times = []
    while len(times) < 15 and sum(times) < 2:
        start = time.perf_counter()
        answer = peer(x, float(setting))
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    np.concatenate([[len(answer) + 2, 1, statistics.median(times), peak], answer]).tofile(target)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    try:
        import numpy as np

        main(*sys.argv[1:])
    except ImportError:
        sys.exit(3)
