import numpy as np
from numpy.random import RandomState
from scipy.linalg import block_diag

from a4.checks.draw import graph
from a4.checks.ssc._graphs import laplacian_of
from a4kit.exercise import Cases, Exercise

exercise = Exercise(
    number=7,
    title="The number of subspaces",
    results={"estimate_n_subspaces": ("k",)},
    jumps=True,
    hints=(
        "Try it by hand on the eigenvalues 0, 0, 0.1, 0.9, 1. What are the gaps, and what is k?",
        "How many eigenvalues do you need to see `max_clusters` gaps?",
        "Python counts positions from 0. At which position is the gap that means k = 1?",
    ),
    mistakes={
        "k off by one": "This is off by one. The first gap, at position 0, means k = 1.",
        "zeros counted": (
            "This is the number of zero eigenvalues, which misses groups that an edge joins. Look "
            "for the largest difference between neighbouring eigenvalues."
        ),
        "max_clusters ignored": "Only the gaps for k from 1 to max_clusters take part.",
        "max_clusters left out": "k may equal max_clusters. How many eigenvalues does that take?",
        "one beyond max_clusters": "One gap too many takes part: k is at most max_clusters.",
        "capped afterwards": (
            "Choose among the allowed gaps, instead of capping the overall winner."
        ),
        "first gap skipped": "k = 1 is a possible answer too.",
        "eigenvalues not sorted": "The eigenvalues are not in rising order.",
        "gap for count": "This is the size of the gap. Return its place.",
        "few points": "There may be fewer than max_clusters + 1 eigenvalues.",
    },
)


def grouped(random: RandomState, k: int, between: float = 0.0) -> np.ndarray:
    sizes = random.randint(3, 6, k) + (3 if k < 4 else 0)  # more points than max_clusters
    return laplacian_of(graph(random, sizes.tolist(), between))


def nested(random: RandomState, families: int, groups: int) -> np.ndarray:
    """Unconnected families of loosely joined groups: a small gap, and a larger one further on."""
    return laplacian_of(block_diag(*(graph(random, [4] * groups, 0.1) for _ in range(families))))


@exercise.check("A graph in k pieces must give k.")
def pieces(random: RandomState) -> Cases:
    for k in (2, 3, 5):
        yield {"L": grouped(random, k)}


@exercise.check("The largest gap must decide, also if groups are joined or there is only one.")
def joined(random: RandomState) -> Cases:
    for k in (2, 4):
        yield {"L": grouped(random, k, between=0.04)}
    yield {"L": nested(random, 2, 2)}
    yield {"L": laplacian_of(graph(random, [12]))}
    yield {"L": laplacian_of(graph(random, [13]))}


@exercise.check("Exactly the k from 1 to max_clusters must take part.")
def limited(random: RandomState) -> Cases:
    for k in (3, 4):
        yield {"L": grouped(random, k, between=0.01), "max_clusters": k}
    yield {"L": nested(random, 2, 2), "max_clusters": 3}
    yield {"L": nested(random, 2, 3), "max_clusters": 5}
    yield {"L": nested(random, 3, 2), "max_clusters": 4}
    yield {"L": grouped(random, 3, between=0.01), "max_clusters": 1}
    yield {"L": grouped(random, 12), "max_clusters": 15}
    yield {"L": grouped(random, 10)}
    eleven = block_diag(graph(random, [3] * 5, 0.02), graph(random, [3] * 6, 0.02))
    yield {"L": laplacian_of(eleven)}


@exercise.check(
    "Few points must work, and L must stay as it was.", keeps_arguments=True, mistake="few points"
)
def few_points(random: RandomState) -> Cases:
    yield {"L": laplacian_of(graph(random, [2, 3], between=0.02))}
    yield {"L": laplacian_of(graph(random, [2]))}
