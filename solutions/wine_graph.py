"""`python -m solutions.wine_graph` stores the graph that `a4.ready` hands to students."""

import numpy as np
from sklearn.datasets import load_wine

from a4.ready import WINE_GRAPH
from solutions.clustering import affinity_matrix, coefficient_matrix, normalized_laplacian

if __name__ == "__main__":
    W = affinity_matrix(coefficient_matrix(load_wine().data.T))
    W[W < 1e-5] = 0  # the solver's way of writing zero
    np.savez_compressed(WINE_GRAPH, W=W, L=normalized_laplacian(W))
