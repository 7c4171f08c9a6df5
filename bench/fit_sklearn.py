"""Times one of scikit-learn's solvers on a workload that bench/fit.R prepared.

Usage: python fit_sklearn.py STEM ROWS COLS K "SOLVER PRECISION" RESULT
The result is one line: seconds, extra bytes, and the standard deviations.
"""
import os
import sys
import time

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA


def resident_bytes(field):
    with open("/proc/self/status") as status:
        return next(1024 * int(line.split()[1]) for line in status if line.startswith(field))


stem, result = sys.argv[1], sys.argv[6]
solver, precision = sys.argv[5].split()
rows, cols, k = map(int, sys.argv[2:5])
# The conversion to floats is not timed: such users hold their data that way.
x = np.fromfile(stem + ".values").astype(precision, copy=False)
if os.path.exists(stem + ".starts"):
    slots = [np.fromfile(stem + suffix, dtype=np.int32) for suffix in (".positions", ".starts")]
    x = sparse.csc_matrix((x, *slots), shape=(rows, cols)).tocsr()
else:
    # Row by row, as Python users hold their data.
    x = np.ascontiguousarray(x.reshape(cols, rows).T)

times = []
while len(times) < 3 and sum(times) < 1 or len(times) < 7 and sum(times) < 0.4:
    model, scores = PCA(k, svd_solver=solver, random_state=0), None
    with open("/proc/self/clear_refs", "w") as refs:
        refs.write("5")
    before, started = resident_bytes("VmRSS"), time.perf_counter()
    scores = model.fit_transform(x)
    times.append(time.perf_counter() - started)
    if len(times) == 1:
        extra = max(0, resident_bytes("VmHWM") - before - scores.nbytes - model.components_.nbytes)
np.savetxt(result, np.r_[min(times), extra, np.sqrt(model.explained_variance_)][None])
