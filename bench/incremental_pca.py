"""Prints the seconds that IncrementalPCA takes on the chunks of bench/sources.R."""

import sys
import time

import numpy as np
from sklearn.decomposition import IncrementalPCA

path, columns, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
chunk = np.fromfile(path).reshape(-1, columns)
chunks = [chunk + (i + 1) / count for i in range(count)]


def seconds():
    model = IncrementalPCA()
    started = time.perf_counter()
    for rows in chunks:
        model.partial_fit(rows)
    return time.perf_counter() - started


print(min(seconds() for _ in range(2)))
