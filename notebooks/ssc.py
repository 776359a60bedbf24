# %% [markdown]
# # Sparse subspace clustering
#
# Film a street, and follow a few hundred spots from frame to frame. Which of them belong to the
# same car? Not simply those that are close together, for cars pass each other. But the tracks of
# one rigid object all lie in one small, flat *subspace*, and so do the photographs of one face
# under changing light. **Sparse subspace clustering** (SSC) sorts points by the subspace that they
# lie in, without being told what the subspaces are. In this lesson you build it from eight short
# functions, try it on wines, motions and handwriting, and then try to break it.
#
# **By the end you can**
#
# - explain why a point that is written with few other points picks those of its own subspace;
# - state that as a convex program, and solve it with cvxpy;
# - split a graph into groups with the eigenvectors of its Laplacian;
# - recover the number of subspaces, their dimensions, a basis for each, and their members;
# - judge a clustering result against baselines, and tell when the method cannot work.
#
# You need NumPy, eigenvectors, k-means, and the SVD from the [lesson on PCA](pca.ipynb).
#
# Run the next cell (Shift+Enter). It shows your board of exercises, and brings it up to date
# whenever you run it again.

# %%
# %reload_ext a4.lesson
from a4.lesson import board

board("ssc")

# %% [markdown] edition="repository"
# ## How to work
#
# 1. **Exercises go in [a4/clustering.py](../a4/clustering.py)**, not in this notebook. `a4 lab`
#    opens the two side by side. Each function's docstring says exactly what is asked.
# 2. **Save the file, then run the exercise's check** here. There is no need to restart anything.

# %% [markdown] edition="notebook"
# ## How to work
#
# 1. **Each exercise has its own cell.** The function's docstring says exactly what is asked. Read
#    the code marked *Given* too: you will use it.
# 2. **Run that cell, then the exercise's check.** There is no need to restart anything.

# %% [markdown]
# 3. **Run every cell**, also the folded ones, which show one grey line. They draw the pictures,
#    many of them with *your* functions, and say so if they must wait for one. No question depends
#    on an exercise, so if you are stuck, go on.
# 4. **Questions are answered in this notebook**, in the cells under each question (double-click a
#    text cell to edit it). You and the lesson share one set of variables. If you change one that a
#    lesson cell uses, that cell says so, and how to go back.
# 5. Now and then you are asked to **predict** a result. That is not graded, and a wrong guess
#    teaches you more than no guess.
# 6. Sliders and buttons work only after their cell has run. When you come back another day,
#    **run all cells**, from the menu.
#
# You hand in the eight exercises, and a report with your answers to the six questions. Question 4
# counts double and question 6 is a bonus. Both parts must be your own work;
# [the last section](#Hand-in) says how to hand them in.

# %% hide=true
# Set up: np, pd, plt, our figures and the ready results
import time
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize, scale
from threadpoolctl import threadpool_limits

from a4 import clustering
from a4.datasets import subspaces as simulate
from a4.datasets.published import load_hopkins, load_yale
from a4.figures import experiments, graphs
from a4.figures.subspaces import groupings, recovered, representation, routes
from a4.lesson import Slider, predict, sliders
from a4.ready import WINE_K_MEANS, best_of_ten, fast_coefficients, k_means_ari, segment, wine_graph
from a4.solvers import admm_coefficients, exact_coefficients

np.set_printoptions(precision=3, suppress=True)
_ = threadpool_limits(1)  # on matrices this small, more threads only get in each other's way

# %% [markdown]
# # Part 1. From points to a graph
#
# *About 2 hours: question 1, exercises 1 to 3.*
#
# ## One subspace is not enough
#
# PCA fits one flat shape to all the data. Here are 60 points for which that will not do. They have
# 20 features, of which we draw the first three. The two lines also reach into four of the others,
# and the rest is faint noise.

# %% hide=true
# Picture: the 60 points, Y, and their true groups
Y, truth = simulate.plane_and_lines()
D, N = Y.shape
print(f"D = {D} features, N = {N} points")
groupings(Y, {"What the method gets": None, "What it should find": truth})

# %% [markdown]
# **Mind the layout: each point is now a column**, as in the paper by Elhamifar and Vidal that this
# lesson follows. The data are $Y = [y_0, \dots, y_{N-1}]$, with $D$ rows and $N$ columns.
#
# We assume that the points lie near a **union of $K$ subspaces**. Subspace $k$ has a dimension
# $d_k$, a basis $A_k$ ($D \times d_k$) and an offset $m_k$, and each of its $N_k$ points is
#
# $$y = m_k + A_k z + \text{noise}$$
#
# for some coordinates $z$. A subspace through the origin is *linear*; one with an offset is
# *affine*. If the columns were sorted, $Y$ would fall apart into $[Y_0, \dots, Y_{K-1}]$, one block
# per subspace. They are not, and from $Y$ alone we want four things:
#
# 1. the **number** of subspaces,
# 2. their **dimensions**,
# 3. a **basis** for each,
# 4. the **segmentation**: which point lies in which.
#
# With the segmentation, PCA would give the bases. With the bases, each point could go to the
# nearest subspace. We have neither, and SSC is a way to break into that circle. We keep `truth`
# only to colour the pictures and to score the result.
#
# ## Let the points explain each other
#
# A point in a $d$-dimensional linear subspace is a weighted sum of just $d$ other points from that
# subspace, as long as those span it. So the data can serve as their own basis:
#
# $$y_i = \sum_{j \ne i} c_j \, y_j$$
#
# With more points than features this has endlessly many solutions, and most of them mix all the
# subspaces. We would like the *sparsest* one, with the fewest non-zero coefficients, but trying
# all subsets of points takes far too long. Instead we give each solution a cost that is easy to
# minimise. Two candidates are
#
# $$\|c\|_1 = \sum_j |c_j| \qquad \text{and} \qquad \|c\|_2^2 = \sum_j c_j^2 .$$
#
# Below are three lines, with points $a$, $p$ and $q$ of length 1 on them. To reach $y$, we can go
# directly along its own line with $a$, make a detour with $p$ and $q$, or mix the two routes. Move
# the slider, and watch where each cost is lowest.

# %% hide=true
# Slider: two routes and their costs
sliders(routes, angle=Slider("angle (degrees)", range(5, 61, 5), start=45))

# %% [markdown]
# The sum of squares likes many small coefficients, so it always takes a bit of the detour. The
# $\ell_1$ cost has a corner wherever a coefficient is exactly zero, and its minimum sits in such a
# corner. That is why SSC uses it.

# %% [markdown] question=1 title="Why does a sparse representation pick points of the same subspace?"
# Assume linear subspaces and no noise, and let $c$ minimise $\|c\|_1$ subject to
# $y_i = \sum_{j \ne i} c_j y_j$.
#
# **(a)** Call subspaces *independent* if none of them shares a non-zero vector with the span of all
# the others. Argue that $c$ is then zero for every point outside the subspace of $y_i$. Start by
# splitting the sum into the part from that subspace and the rest.
#
# **(b)** The three lines in the picture are not independent. There $y = 2a$, and $p$ and $q$ each
# make an angle $\theta$ with $a$. Work out the $\ell_1$ cost of the direct route and of the detour.
# What does that tell you about noisy data with a small $\theta$?

# %% [markdown] tags=["rubric"]
# - **0.25** The part from the other subspaces equals $y_i$ minus the own part, so it lies in the
#   subspace of $y_i$ too, and by independence it is the zero vector.
#   - For students: (a) Works out what the other subspaces contribute, using independence.
# - **0.25** So those coefficients can be dropped: the equation still holds and the cost falls.
#   - For students: (a) Concludes what that means for the cheapest representation.
# - **0.25** The costs are $2$ and $2 / \cos\theta$.
#   - For students: (b) Gives the costs of both routes.
# - **0.25** The margin vanishes with $\theta$, so a little noise can make the detour cheaper.
#   - For students: (b) Says what happens at small angles, and why it matters.
#
# "The $\ell_1$ norm gives sparse solutions", with no argument about *which* points, earns nothing
# for (a).

# %% [markdown] tags=["solution"]
# **(a)** Write $y_i = u + v$, where $u$ collects the terms from the subspace $S$ of $y_i$ and $v$
# all the others. Then $v = y_i - u$ lies in $S$, and also in the span of the other subspaces, so by
# independence $v = 0$. Setting the outside coefficients to zero therefore keeps the equation true.
# If any of them was non-zero, it also lowers $\|c\|_1$, which cannot happen at a minimum.
#
# **(b)** The direct route costs $2$. As $p + q = 2\cos\theta \; a$, the detour gives both points
# the coefficient $1 / \cos\theta$ and costs $2 / \cos\theta$. It is always dearer, but by 41% at
# 45° and by only 0.4% at 5°. With nearly parallel subspaces, a little noise outweighs that margin,
# and points start to use other subspaces.

# %% [markdown]
# ## Allow for noise and offsets
#
# Real data need two changes.
#
# **Noise.** No point is exactly a sum of a few others, so we charge for the misfit instead of
# forbidding it. A *penalty* $\lambda > 0$ sets the rate of exchange between misfit and sparsity.
#
# **Offsets.** Our plane and lines need not pass through the origin. If the coefficients sum to 1,
# then shifting every point by the same vector shifts both sides of the equation alike, and the
# origin no longer matters. This is the *affine constraint*. It is the same as giving every point
# one more feature that is always 1, and asking for an exact fit there. So the argument of question
# 1 carries over, if the subspaces are independent with that feature added. Ours are. In just the
# three features that we draw, there would be no room for that.
#
# With $Y_{-i}$ for $Y$ without column $i$, the program for point $i$ becomes
#
# $$\min_{c} \;\; \underbrace{\|y_i - Y_{-i}\,c\|_2^2}_{\text{misfit}}
# \; + \; \lambda \underbrace{\|c\|_1}_{\text{sparsity}}
# \qquad \text{subject to} \qquad \sum_j c_j = 1 .$$
#
# It is *convex*: there are no false valleys, so a solver can be trusted to reach the minimum. With
# [cvxpy](https://www.cvxpy.org/tutorial/intro/index.html) you describe such a program almost as
# you would on paper, in four steps:
#
# 1. Declare the unknowns as a **variable**. It has a shape, but no values yet.
# 2. Write the **cost** as a formula in it. `+`, `-` and `@` work as in NumPy, but they only build
#    the formula. Functions must be cvxpy's own: `cp.sum`, not `np.sum`.
# 3. Put the **constraints** in a list, even if there is only one.
# 4. Make a **problem** of the two, and **solve** it. Only then does the variable have a `value`.
#
# Here is another program: the cheapest 10 kg of feed from three ingredients, with at least 2 kg of
# protein. Run it. Then add the constraint `kilos[1] <= 3`: which ingredient steps in?

# %%
import cvxpy as cp

price = np.array([1.0, 2.0, 4.0])  # per kg
protein = np.array([0.1, 0.3, 0.5])

kilos = cp.Variable(3)  # step 1
bill = price @ kilos  # step 2
rules = [kilos >= 0, cp.sum(kilos) == 10, protein @ kilos >= 2]
print("before solving:", kilos.value)

cp.Problem(cp.Minimize(bill), rules).solve()  # step 4
print("after solving:", kilos.value, "for", bill.value.round(2))

# %% [markdown] exercise="find_sparse_sol"
# Solve the program for one point, in the same four steps. First pick the point and the other points
# out of `Y` with NumPy, and write down their shapes: what shape must the variable have? Look up the
# two norms in [cvxpy's list of functions](https://www.cvxpy.org/tutorial/functions/index.html).
# The default $\lambda = 1.957$ is oddly precise; we come back to that in part 3.

# %% hide=true
# Make a prediction
penalty_guess = predict(
    "What does a very large λ do to the coefficients?",
    ["They all become zero", "The negative ones disappear", "They all become equal"],
)


# %% hide=true
# Sliders: the points that your function picks
def show_point(i, penalty):
    representation(Y, truth, i, clustering.find_sparse_sol(Y, i, N, penalty))


sliders(
    show_point,
    i=Slider("point i", range(N), start=1),
    penalty=Slider("penalty λ", [0.001, 0.01, 0.1, 0.5, 1.957, 10, 100], start=1.957),
)

tip = Y[2].argmax()  # the highest point, at the end of a line
c_large = np.ravel(clustering.find_sparse_sol(Y, tip, N, 100))
distances = [abs(c_large).max(), -c_large.min(), np.ptp(c_large)]  # from each option
penalty_guess.reveal(np.argmin(distances))

# %% [markdown]
# Try both ends of the $\lambda$ slider, and some other points. Point 17 is the end of a line.
#
# - With a **tiny** $\lambda$, the point recruits anyone who helps to fit its noise.
# - With a **huge** $\lambda$, the constraint still forces $\|c\|_1 \ge |\sum_j c_j| = 1$. That
#   bound is met just when no coefficient is negative. A point can then lie *between* others, but
#   no longer reach *beyond* them, as the end of a line would like to. All such mixes cost the
#   same, however many points they use. Part 4 shows when that does harm.
# - A solver writes zero as something like $10^{-9}$, so the pictures ignore very small values.
#
# ## All points at once
#
# Solve the program for every point. Give each solution a zero at position $i$, for the point
# itself, and set the results side by side. That gives the $N \times N$ **coefficient matrix** $C$,
# with $Y \approx YC$. Without the zero diagonal, every point would simply explain itself.

# %% [markdown] exercise="coefficient_matrix"
# Build $C$ with your `find_sparse_sol`. Take care that each coefficient ends up in the row of the
# point that it belongs to.

# %%
# Your coefficient matrix C
C = clustering.coefficient_matrix(Y)
graphs.blocks(C, truth)

# %% [markdown]
# Both pictures show the same matrix. The blocks on the right say that points use their own
# subspace. That is the work of the $\ell_1$ cost: pass `penalty=0.001`, and nearly half of the
# weight strays. (Then take it out again, and rerun the cell.) We needed `truth` to sort the
# points, and the rest of the method finds that order unaided.
#
# ## Make it mutual
#
# $C$ is not yet a measure of similarity. A coefficient of $-0.8$ is as strong a tie as $+0.8$. And
# point $i$ may use point $j$ while $j$ prefers others, although "lies in the same subspace as" goes
# both ways. So we drop the signs and add up the two directions. The result is the **affinity
# matrix** $W$: the weights of an undirected graph with a node for each point.

# %% [markdown] exercise="affinity_matrix"
# Turn $C$ into $W$. You need no loop.

# %%
# Your affinity matrix W
W = clustering.affinity_matrix(C)
graphs.affinity_graph(W, truth)

# %% [markdown]
# # Part 2. From a graph to subspaces
#
# *About 2 hours: exercises 4 to 8.*
#
# ## The Laplacian
#
# Weak edges join different subspaces, so we cannot just follow the edges and collect what we
# reach. We need to cut the graph where it is weak. **Spectral clustering** does that with
# eigenvectors.
#
# A point's *degree* $g_i$ is the sum of its weights, and $G$ is the diagonal matrix of degrees.
# (Many texts call it $D$, which we already use.) The matrix $G - W$ is the graph's **Laplacian**.
# Give every point a number $f_i$; then the Laplacian measures how much neighbours disagree:
#
# $$f^\top (G - W) f = \tfrac12 \sum_{i,j} W_{ij} \, (f_i - f_j)^2 .$$
#
# To make that small, $f$ must be nearly constant within each well-connected group. But cutting off
# a single weakly tied point would be cheap too. The **normalised Laplacian** guards against this,
# by weighing each cut against the degrees of what it cuts off:
#
# $$L = G^{-1/2} \, (G - W) \, G^{-1/2} .$$
#
# $L$ is symmetric, so its eigenvalues are real. A sum of squares is never negative, so neither are
# they: $L$ is *positive semi-definite*.

# %% [markdown] exercise="normalized_laplacian"
# Compute $L$ from $W$. The power $-1/2$ applies to the degrees on the diagonal of $G$, not to the
# zeros around them.

# %% hide=true
# Make a prediction
zeros_guess = predict(
    "Remove all edges between the three groups. How many eigenvalues of L are then zero?",
    ["0", "1", "2", "3", "60"],
)

# %% hide=true
# Picture: the lowest eigenvalues of your Laplacian
L = clustering.normalized_laplacian(W)
L_apart = clustering.normalized_laplacian(W * (truth[:, None] == truth))
eigenvalues, eigenvalues_apart = np.linalg.eigvalsh(L), np.linalg.eigvalsh(L_apart)

zeros = np.sum(eigenvalues_apart < 1e-3)
zeros_guess.reveal(np.argmin([abs(int(option) - zeros) for option in zeros_guess.options]))
graphs.spectra({"No edges between groups": eigenvalues_apart, "Your graph": eigenvalues})

# %% [markdown]
# An $f$ that is 1 on one separate piece of the graph and 0 elsewhere causes no disagreement at all,
# and $G^{1/2} f$ is then an eigenvector of $L$ with eigenvalue 0. So **$L$ has one zero eigenvalue
# for each piece**, and their eigenvectors tell the pieces apart. Weak edges between the
# pieces lift all but one of those eigenvalues a little, and hardly change the space that the
# eigenvectors span.
#
# ## New coordinates
#
# Take the eigenvectors of the $K$ lowest eigenvalues as the columns of an $N \times K$ matrix. Its
# row $i$ is a new position for point $i$. This is the **spectral embedding**; note that here the
# points are *rows*.

# %% [markdown] exercise="spectral_embedding"
# Return those eigenvectors. NumPy has a general eigensolver and one for symmetric matrices. Read
# what each promises about order, complex numbers and repeated eigenvalues before you choose.

# %%
# Your embedding
embedded = clustering.spectral_embedding(L, 3)
graphs.embedding(embedded, truth)

# %% [markdown]
# The long, flat shapes have turned into clumps. Yours may be turned or mirrored at will,
# since any orthonormal basis of the same eigenvectors' span gives the same distances.
#
# ## Read off the groups
#
# k-means puts each point with the nearest of $K$ centres. It numbers its groups arbitrarily, so we
# score it with the **adjusted Rand index** (ARI), which asks of every *pair* of points whether the
# result and the truth agree that they belong together. It is 1 for a perfect match, and about 0
# for a random guess.

# %% [markdown] exercise="run_k_means"
# Cluster the rows with scikit-learn's
# [KMeans](https://scikit-learn.org/stable/modules/generated/sklearn.cluster.KMeans.html). It starts
# from random centres, and your function must give the same answer every time.

# %% hide=true
# Make a prediction
k_means_guess = predict(
    "Where does k-means find the plane and the two lines?",
    ["Only in the data", "In both the data and the embedding", "Only in the embedding"],
)

# %% hide=true
# Picture: your k-means on the data and on the embedding
plain_labels = best_of_ten(clustering.run_k_means, Y.T, 3)
labels = best_of_ten(clustering.run_k_means, embedded, 3)
plain_ari, ssc_ari = adjusted_rand_score(truth, plain_labels), adjusted_rand_score(truth, labels)

k_means_guess.reveal(np.searchsorted([-0.1, 0.1], ssc_ari - plain_ari))
groupings(
    Y,
    {f"On the data: ARI {plain_ari:.2f}": plain_labels, f"Embedded: ARI {ssc_ari:.2f}": labels},
)

# %% [markdown]
# k-means knows only distance, and the two ends of a line are far apart. The graph has replaced
# "close together" by "explained by each other".
#
# One run of k-means can end badly by bad luck. So `best_of_ten` runs yours on ten orders of the
# rows, and keeps the tightest groups. With it, your exercises 3 to 6 lead from coefficients to
# groups:


# %%
# From coefficients to groups
def embed(C, n_clusters):
    W = clustering.affinity_matrix(C)
    L = clustering.normalized_laplacian(W)
    return clustering.spectral_embedding(L, n_clusters)


def my_segment(C, n_clusters):
    rows = embed(C, n_clusters)
    return best_of_ten(clustering.run_k_means, rows, n_clusters)


# %% [markdown]
# ## How many subspaces?
#
# So far we have told the method that $K = 3$. But the eigenvalues can tell us: $K$ nearly separate
# pieces give $K$ eigenvalues near zero, and then a jump. The **eigengap** rule takes the largest
# jump among the first few.

# %% [markdown] exercise="estimate_n_subspaces"
# Return the number of eigenvalues that come before the largest gap. Try the docstring's example by
# hand first: it is easy to be off by one.

# %% hide=true
# Make a prediction
noise_guess = predict(
    "Add more and more noise. What goes wrong first?",
    ["The estimate of K", "Both at the same level", "The segmentation, with K = 3 given"],
)

# %% hide=true
# Slider: your estimate as the noise grows
noise_levels = [0.03, 0.1, 0.3, 0.8]
spectrum_at, count_at, ari_at = {}, {}, {}
for noise in noise_levels:
    Y_noisy, noisy_truth = simulate.plane_and_lines(noise)
    C_noisy = clustering.coefficient_matrix(Y_noisy)
    L_noisy = clustering.normalized_laplacian(clustering.affinity_matrix(C_noisy))
    spectrum_at[noise] = np.linalg.eigvalsh(L_noisy)
    count_at[noise] = clustering.estimate_n_subspaces(L_noisy)
    ari_at[noise] = adjusted_rand_score(noisy_truth, my_segment(C_noisy, 3))


def show_gap(noise):
    title = f"Your estimate: K = {count_at[noise]}. With K = 3 given: ARI {ari_at[noise]:.2f}"
    graphs.spectra({title: spectrum_at[noise]}, k=count_at[noise])


sliders(show_gap, noise=Slider("noise", noise_levels, start=0.03))

right_counts = sum(count == 3 for count in count_at.values())
right_groups = sum(ari > 0.9 for ari in ari_at.values())
noise_guess.reveal(1 + np.sign(right_counts - right_groups))

# %% [markdown]
# The eigengap is a rule of thumb. Noise adds edges between the groups, which lifts the second and
# third eigenvalues until the very first gap is the largest. That does not take much: a point uses
# only a few others, so each group is itself fairly cheap to cut, and the fourth eigenvalue is low
# to begin with. Always look at the plot as well as the number.
#
# ## Dimensions and bases
#
# With the segmentation known, the circle is broken: each group is a single subspace, and that is a
# job for PCA. For one group of $N_k$ points:
#
# 1. Take its columns of $Y$, a $D \times N_k$ matrix.
# 2. Their mean, one number for each *feature*, is the offset $m_k$. Subtract it from every point.
# 3. Take the SVD of what is left. In the PCA lesson points were rows, and the directions stood in
#    $V^\top$. Now points are columns, so ask which factor holds vectors of length $D$.
# 4. Each squared singular value measures the variance along its direction. The dimension $d_k$ is
#    how many it takes to hold nearly all of it, and those directions are the basis $A_k$.
#
# Try step 4 by hand. The singular values 10, 5 and 0.5 have the squares 100, 25 and 0.25. The first
# holds 79.8% of their sum, and the first two hold 99.8%. So if we ask for 99%, it is a plane.

# %% [markdown] exercise="fit_subspaces"
# Do those four steps for each group. Unlike in the PCA lesson, the features are not scaled.

# %%
dimensions, bases, offsets = clustering.fit_subspaces(Y, labels)
recovered(Y, labels, bases, offsets)

# %% [markdown]
# ## All four answers, unseen
#
# The given function `cluster_subspaces` chains your eight exercises. Here it gets subspaces that no
# picture could show, in 30 dimensions, and is told nothing about them. Their clouds overlap, so
# k-means alone is lost. Change the list and see how far you can push it. Then try `[2, 2]` with
# `offset=0`. Both planes now pass through the origin, and the eigengap sees a single piece. The
# affine constraint is to blame, as part 4 will show.

# %%
hidden_dimensions = [3, 4, 5, 6]
Y_hidden, hidden_truth = simulate.random_subspaces(hidden_dimensions, noise=0.005, offset=1)
found = clustering.cluster_subspaces(Y_hidden)

print("number:      ", found["n_clusters"])
print("dimensions:  ", *sorted(found["dimensions"]))
print("bases:       ", *sorted(basis.shape for basis in found["bases"]))
print(f"segmentation: ARI {adjusted_rand_score(hidden_truth, found['labels']):.2f}")
print(f"k-means alone, told the number: ARI {k_means_ari(Y_hidden, hidden_truth):z.2f}")

# %% [markdown]
# # Part 3. Real data: Wine
#
# *About 2 hours: questions 2 to 4.*
#
# Our simulations were unions of subspaces by construction. Nobody promises that of the Wine data:
# 13 chemical measurements of 178 Italian wines, made from three cultivars of grape. We take the
# measurements as they are, and keep the cultivars aside for scoring.

# %% hide=true
# Load Y_wine, cultivar, W_wine and L_wine
wine = load_wine()
W_wine, L_wine = wine_graph()
Y_wine, cultivar = wine.data.T.copy(), wine.target.copy()
print("Y_wine:", Y_wine.shape, "  wines per cultivar:", np.bincount(cultivar))
pd.DataFrame(wine.data, columns=wine.feature_names).describe().loc[["mean", "std"]].T.round(2)

# %% [markdown]
# ## Wine's graph
#
# The next cell solves 178 programs, and times them for later. Compare your numbers with the
# reference. They may differ a little, the count of zeros above all, because Wine's mixed units are
# hard on a solver. If cvxpy warns that a solution may be inaccurate, it has picked a rough one for
# you: pass `solver=cp.CLARABEL` to `solve` in exercise 1.
#
# The questions use `W_wine` and `L_wine`, the reference's affinity matrix and Laplacian. Those are
# ready however far you are with the exercises.

# %% hide=true
# Your graph of the wines (takes a few seconds)
started = time.perf_counter()
C_wine = clustering.coefficient_matrix(Y_wine.copy())
cvxpy_seconds = time.perf_counter() - started
my_W = clustering.affinity_matrix(C_wine)
my_L = clustering.normalized_laplacian(my_W)

print(f"entries of W below 1e-5: {np.sum(my_W < 1e-5):,} of {my_W.size:,} (reference: 28,954)")
print(f"first three degrees: {my_W[:3].sum(axis=1)} (reference: [1.776 3.093 1.266])")
print(f"lowest eigenvalues: {np.linalg.eigvalsh(my_L)[:3].clip(0)} (reference: [0. 0.21 0.242])")

# %% [markdown] question=2 title="Plot Wine's affinity matrix and explain its pattern"
# Plot `W_wine` with your own Matplotlib code. The wines are already sorted by cultivar: mark where
# one cultivar ends and the next begins. Label the axes, add a colour bar, and choose its scale so
# that weak edges show too.
#
# Then explain the pattern. What share of the total weight joins wines of the same cultivar, and
# what share would you expect by chance? Which two cultivars are tied least, and where do you expect
# the clustering to make its mistakes?

# %% [markdown] tags=["rubric"]
# - **0.5** A readable plot of W, with labelled axes, a colour bar and the two boundaries.
#   - For students: The plot is readable, with labelled axes, a colour bar and the boundaries.
# - **0.25** Three blocks on the diagonal, sparse and imperfect, with 77% of the weight against
#   about 34% (or "a third") by chance.
#   - For students: Describes the pattern, and compares its strength with chance.
# - **0.25** Cultivars 0 and 2 are tied least, so the mistakes should involve cultivar 1.
#   - For students: Uses the ties between the cultivars to predict where mistakes will fall.

# %% tags=["solution"]
members = np.eye(3)[cultivar]
between = members.T @ W_wine @ members / W_wine.sum()
print(f"share of the weight by pair of cultivars:\n{between}\nwithin: {np.trace(between):.0%}")

# %% tags=["target"]
from a4.figures.style import RED, picture, subplots

fig, ax = subplots(size=(5.8, 4.8))
image = ax.imshow(W_wine.clip(1e-3), norm="log", cmap="Greys")
for boundary in np.bincount(cultivar).cumsum()[:-1] - 0.5:
    ax.axhline(boundary, color=RED, linewidth=1)
    ax.axvline(boundary, color=RED, linewidth=1)
ax.set(xlabel="wine i", ylabel="wine j", title="Wine's affinity matrix")
fig.colorbar(image, label="weight", format="%g")
picture(fig, "A heat map of the 178 by 178 weights, with lines between the three cultivars.")

# %% [markdown] tags=["solution"]
# The matrix is symmetric and mostly zero, with three denser blocks on the diagonal: wines are
# mainly written with wines of their own cultivar. Those blocks hold 77% of the weight, while they
# cover only 34% of the matrix. That is far above chance, but also far from the clean blocks of the
# simulation, so the cultivars are subspaces only roughly.
#
# Cultivars 0 and 2 are tied least. Cultivar 1 has about three times as much weight in common
# with either of them, so it lies in between, and I expect the mistakes on its two borders.

# %% [markdown]
# ## Count Wine's groups

# %% [markdown] question=3 title="How many groups do Wine's eigenvalues suggest?"
# Plot the eleven lowest eigenvalues of `L_wine` and the ten gaps between them, with your own
# Matplotlib code.
#
# Which number does the eigengap rule choose, and what does that say about the graph? Is there any
# sign of three groups? Say what you would report if you did not know the cultivars.

# %% [markdown] tags=["rubric"]
# - **0.5** Both plots, in rising order, with labelled axes and k counted from 1.
#   - For students: Both plots are in rising order, with labelled axes and k counted from 1.
# - **0.25** The rule chooses 1: the second eigenvalue (0.21) is far from zero, so the graph is one
#   well-connected piece.
#   - For students: Says what the rule chooses, and what that tells about the graph.
# - **0.25** The gap after k = 3 (0.06) is the runner-up, and is called weak evidence. A claim that
#   the plot clearly shows three groups does not earn this.
#   - For students: Weighs the evidence for three groups fairly.

# %% tags=["target"]
from a4.figures.style import picture, subplots

lowest = np.linalg.eigvalsh(L_wine)[:11]
fig, (left, right) = subplots(1, 2, size=(6.4, 3))
left.plot(range(1, 12), lowest, "o")
left.set(xlabel="rank k", ylabel="k-th lowest eigenvalue", xticks=range(1, 12))
right.bar(range(1, 11), np.diff(lowest))
right.set(xlabel="rank k", ylabel="gap after the k-th eigenvalue", xticks=range(1, 11))
picture(fig, "Wine's eleven lowest eigenvalues as dots, and the ten gaps between them as bars.")

# %% [markdown] tags=["solution"]
# The rule chooses 1. The first gap, 0.21, is more than three times any other. Three nearly separate
# pieces would give three eigenvalues near zero, but here so much weight joins the cultivars that
# every cut is expensive: the graph is one well-connected piece.
#
# The next largest gap, 0.06, does come after the third eigenvalue, but the one after the fourth
# (0.04) is not much smaller. Without the labels I would report that there are no well-separated
# groups, and that three is the best guess if the wines must be split.

# %% [markdown]
# ## Segment the wines
#
# Whatever the eigenvalues say, from here on we *tell* the method that $K = 3$, which is
# knowledge from outside the data. First the embedding, with a row for each wine, then the groups:

# %% hide=true
# Your embedding and groups for the wines
wine_embedding = pd.DataFrame(clustering.spectral_embedding(L_wine.copy(), 3)).add_prefix("vector ")
wine_labels = best_of_ten(clustering.run_k_means, wine_embedding.to_numpy(), 3)
wine_ari = adjusted_rand_score(cultivar, wine_labels)
wine_nmi = normalized_mutual_info_score(cultivar, wine_labels)

print(f"{wine_embedding.head(3)}\n\n{wine_labels}\n")
print(f"group sizes: {np.sort(np.bincount(wine_labels))} (reference: [49 63 66])")
print(f"ARI: {wine_ari:.6f} (reference: 0.912130)")
print(f"NMI: {wine_nmi:.6f} (reference: 0.895810)")
pd.crosstab(cultivar, wine_labels, rownames=["cultivar"], colnames=["your group"])


# %% hide=true
# Your subspaces for those groups
def describe_subspaces(Y, labels, feature_names):
    for group, basis in enumerate(clustering.fit_subspaces(Y, labels)[1]):
        main = " and ".join(feature_names[row] for row in abs(basis[:, :2]).argmax(axis=0))
        print(f"group {group}: dimension {basis.shape[1]}, mostly along {main}")


describe_subspaces(Y_wine, wine_labels, wine.feature_names)

# %% [markdown]
# Beside the ARI stands the **normalised mutual information** (NMI): how much a wine's group tells
# you about its cultivar, from 0 for nothing to 1 for everything.
#
# In the reference, only 5 of the 178 wines end up with the wrong cultivar; another start of k-means
# may move a few more. Each group's subspace has one or two dimensions, and runs mostly along
# proline.
#
# ## Race your solver
#
# Before we believe that result, we should try other values of $\lambda$, and for that we want
# speed. cvxpy can solve almost any convex program, and pays for it by translating and solving each
# point's program from scratch. `a4.solvers` has two solvers that know only this one:
#
# - `exact_coefficients` uses the fact that the answer is sparse. It starts with almost no points,
#   brings in one that would lower the cost, drops any whose coefficient reaches zero, and stops
#   when no point can help. This is an *active-set* method.
# - `admm_coefficients` is the paper's method, ADMM. For all points at once, it alternates a
#   least-squares fit with a step that shrinks the coefficients. We stop it after 200 rounds.
#
# They are compiled on first use, which takes a few seconds, once.

# %% hide=true
# The race: time and cost of each solver
warnings.filterwarnings("ignore", "ADMM stopped")  # we print how far it got instead


def race(Y, C_yours, your_seconds):
    seconds, answers = {"your cvxpy loop": your_seconds}, {"your cvxpy loop": C_yours}
    for name, solver in {"active set": exact_coefficients, "ADMM": admm_coefficients}.items():
        solver(Y, penalty=1.957, affine=True, progress=False)  # a lap to warm up
        started = time.perf_counter()
        result = solver(Y, penalty=1.957, affine=True)
        seconds[name], answers[name] = time.perf_counter() - started, result.C.toarray()
    for name, C in answers.items():
        cost = np.sum((Y - Y @ C) ** 2) + 1.957 * np.sum(abs(C))
        print(f"{name:16} total cost {cost:7.2f}   speed {your_seconds / seconds[name]:4.0f}×")
    experiments.race(seconds)


race(Y_wine, C_wine, cvxpy_seconds)

# %% [markdown]
# Speed means little without the cost beside it. The active set reaches the minimum, while ADMM is
# still well above it when it stops.
#
# ## How good is that result?
#
# Two ready functions do the experiments from here on, and you may use them in your answers.
# `fast_coefficients(Y, ...)` gives $C$ by the active set. `segment(C, K)` gives labels by
# scikit-learn's `SpectralClustering`, a close relative of your exercises 3 to 6.
#
# A score needs something to be compared with. We vary $\lambda$, and we add the simplest rival,
# k-means alone, both on the raw measurements and on standardised ones (mean 0, standard deviation
# 1). Note where our oddly precise default lies on the curve, and what it takes to draw that curve.

# %%
# The sweep over λ
sweep = {}
for penalty in [0.01, 0.03, 0.1, 0.2, 0.5, 1, 1.957, 3, 5, 10, 30, 100]:
    C_fast = fast_coefficients(Y_wine, penalty=penalty, affine=True)
    sweep[penalty] = adjusted_rand_score(cultivar, segment(C_fast, 3))

experiments.penalty_sweep(sweep, chosen=1.957, rivals=WINE_K_MEANS)

# %% [markdown] question=4 title="How far would you trust the Wine result?" points=2
# A colleague writes: *"SSC reaches an ARI of 0.91 on Wine where k-means gets 0.37. So SSC is the
# better method, and each cultivar is a subspace."*
#
# Review that claim. Discuss how $\lambda$ and $K$ were chosen, whether the comparison is fair, and
# what the fitted subspaces show. Run **one check of your own**, such as leaving out some wines or
# changing the features' units. End with a sentence that the evidence does support.

# %% [markdown] tags=["rubric"]
# - **0.5** K = 3 was given, and λ = 1.957 sits at the top of a sweep that needs the labels. So 0.91
#   is optimistic. It is just as right to find that λ adds little to that: from 1 to 100 the ARI
#   stays between 0.85 and 0.91.
#   - For students: Sees how the settings were chosen, and what that means for the score.
# - **0.5** The baseline is unfair: on standardised features k-means gets about 0.9, nearly a tie.
#   - For students: Judges whether the comparison with the baseline is fair.
# - **0.25** A good score does not show subspaces. Any one of: the fitted directions follow the
#   features with the largest units; much weight lies between the cultivars; there is no eigengap.
#   - For students: Judges, with evidence, whether the score shows that there are subspaces.
# - **0.5** A check of the student's own that was run, with its result, and read correctly.
#   - For students: Runs a check of your own, and reads its result correctly.
# - **0.25** A closing claim that fits the evidence.
#   - For students: Closes with a claim that fits the evidence.

# %% tags=["solution"]
rng = np.random.default_rng(0)
subset_aris = []
for _ in range(20):
    kept = rng.choice(178, size=160, replace=False)
    C_kept = fast_coefficients(Y_wine[:, kept], penalty=1.957, affine=True)
    subset_aris.append(adjusted_rand_score(cultivar[kept], segment(C_kept, 3)))
print("ARI on 160 wines (worst, median, best):", np.quantile(subset_aris, [0, 0.5, 1]))
print(f"proline's share of the variance: {Y_wine[-1].var() / Y_wine.var(axis=1).sum():.1%}")

# %% [markdown] tags=["solution"]
# The numbers are right, but they support neither conclusion.
#
# **The settings used the answers.** K = 3 came from the labels, since the eigengap says 1. And
# λ = 1.957 sits at the top of the sweep, which only the labels reveal. That flatters the result a
# little: any λ from 1 to 100 gives 0.85 or more, though at 0.01 the ARI is below 0.5.
#
# **The comparison is unfair.** Proline holds 99.8% of the raw variance, so raw k-means sorts by
# proline alone. After standardising it reaches about 0.9, with no λ to tune.
#
# **The subspaces mirror the units.** Each has one or two dimensions and runs along proline, the
# feature with the largest numbers. That says little about the cultivars.
#
# **My check.** On 20 random subsets of 160 wines, SSC's ARI ran from about 0.77 to 0.96. That
# spread dwarfs its lead over standardised k-means.
#
# I would write: *given K and a well-chosen λ, SSC recovers the cultivars from raw measurements
# about as well as k-means does from standardised ones.*

# %% [markdown]
# # Part 4. Where it fails
#
# *About 1 hour: question 5, and the bonus question 6.*
#
# ## Angle against density
#
# Two things should make the job hard: subspaces that nearly coincide, and too few points to span
# them well. To study both, we take three 4-dimensional subspaces of an 8-dimensional space, at an
# angle of our choice. They pass through the origin, so we leave the affine constraint out.
#
# A fixed $\lambda$ means something else whenever the units change. The fast solvers therefore also
# take the paper's `alpha`, which weighs the misfit *relative* to the size of the data. A higher
# `alpha` asks for a closer fit, like a lower $\lambda$. These points have almost no noise, so we
# set it high.
#
# Move the two sliders. The tables below them hold every position, averaged over five data sets.
# The left one judges the coefficients, and the right one the final groups.


# %% hide=true
# Sliders and tables: angle and number of points
def fan_trial(angle, n_points, seed=0):
    Y, truth = simulate.subspaces_at_angle(angle, n_points, seed=seed)
    C = fast_coefficients(Y, alpha=800)
    return C, truth, adjusted_rand_score(truth, segment(C, 3))


def show_fan(angle, n_points):
    C, truth, ari = fan_trial(angle, n_points)
    graphs.coefficients({f"{angle}° apart: ARI {ari:.2f}": C}, truth)


angles, counts = [2, 5, 10, 20, 30, 60], [6, 10, 20, 40]
sliders(
    show_fan,
    angle=Slider("angle (degrees)", angles, start=30),
    n_points=Slider("points per subspace", counts, start=40),
)


def fan_tables(angles, counts):
    within, ari = np.zeros((2, len(counts), len(angles), 5))
    for row, column, seed in np.ndindex(within.shape):
        C, truth, ari[row, column, seed] = fan_trial(angles[column], counts[row], seed)
        within[row, column, seed] = np.average(truth[:, None] == truth, weights=abs(C))
    return {"Share of weight within groups": within.mean(axis=2), "ARI": ari.mean(axis=2)}


fan_results = fan_tables(angles, counts)
experiments.angle_against_density(angles, counts, fan_results)

# %% [markdown]
# A wider angle and more points both keep the coefficients at home. The groups do not always follow.
# From 30° on, enough points make them perfect. At smaller angles the ARI stalls, and more points
# can even lower it.
#
# ## Two easy-looking problems
#
# Two parallel lines, neither through the origin. And two circles, one inside the other. Anyone
# would see the two groups at a glance.

# %% hide=true
# Make the two data sets, and a prediction
Y_lines, line = simulate.parallel_lines()
Y_circles, circle = simulate.circles()
failure_guess = predict(
    "With the affine constraint, which of them will SSC get right?",
    ["Neither", "The two parallel lines", "The two nested circles", "Both"],
)


# %% hide=true
# Pictures: with and without the affine constraint
def with_and_without(Y, truth):
    """Plot the groups with and without the affine constraint, and return the ARI with it."""
    panels = {}
    for name, affine in {"Without the constraint": False, "With it": True}.items():
        labels = segment(fast_coefficients(Y, penalty=0.1, affine=affine), 2)
        ari = adjusted_rand_score(truth, labels)
        panels[f"{name}: ARI {ari:z.2f}"] = labels
    groupings(Y, panels)
    print(f"k-means alone: ARI {k_means_ari(Y, truth):z.2f}")
    return ari


lines_right = with_and_without(Y_lines, line) > 0.9
circles_right = with_and_without(Y_circles, circle) > 0.9
failure_guess.reveal(lines_right + 2 * circles_right)

# %% [markdown] question=5 title="When does sparse subspace clustering fail, and why?"
# Explain these three failures from the geometry. For each, say whether more points would help.
#
# **(a)** The parallel lines, without the affine constraint. Why does the constraint mend it?
#
# **(b)** The circles, even with the constraint.
#
# **(c)** The bottom right corner of the tables in "Angle against density": a wide angle, and only
# six points per subspace.
#
# It helps to ask which points a given point uses. This shows it for the lines; the circles are
# `Y_circles`, with the true groups `circle`.
#
# ```python
# C_lines = fast_coefficients(Y_lines, penalty=0.1, affine=False)
# graphs.coefficients({"Lines": C_lines}, line)
# ```

# %% [markdown] tags=["rubric"]
# - **0.25** (a) Both lines span the same linear subspace, the whole plane. With the
#   constraint, combinations of a line's points stay on it. That the far line's longer vectors are
#   cheaper is true as well, but is not required.
#   - For students: (a) Explains why the method fails here, and why the remedy works.
# - **0.25** (b) A circle is not flat: its affine span is the whole plane. Or: inner points lie
#   between outer ones, so using those costs no more.
#   - For students: (b) Explains why the method fails here.
# - **0.25** (c) Six points cover four dimensions badly, so the route within the subspace needs
#   large coefficients and a detour is cheaper.
#   - For students: (c) Explains why the method fails here.
# - **0.25** More points help in (c) only.
#   - For students: Says in which of the cases more points would help.

# %% tags=["solution"]
C_lines = fast_coefficients(Y_lines, penalty=0.1)
graphs.coefficients({"Lines, without the constraint": C_lines}, line)

# %% [markdown] tags=["solution"]
# **(a)** Without the constraint, SSC looks for subspaces through the origin, and the smallest one
# that holds either line is the whole plane. There is only one subspace to find. Points of the near
# line even prefer the far one, whose longer vectors need smaller coefficients. With coefficients
# that sum to 1, a mix has the height of a line only if the other line's coefficients cancel, which
# adds to the cost. More points would not help: the model is wrong.
#
# **(b)** A circle is curved, and the smallest affine subspace that holds it is again the whole
# plane. Each inner point lies between outer points, so these fit it exactly at the lowest possible
# cost, $\|c\|_1 = 1$. More points do not change that. A graph that ties each point to its 4
# nearest neighbours would work, though with 10 it would bridge the gap too.
#
# **(c)** Here the model is right, but a point has only five companions to span four dimensions.
# Some directions are barely covered and take large coefficients, so that a detour through the
# other subspaces is cheaper. More points do help: with 20 per subspace the ARI is 1.

# %% [markdown]
# ## What the affine constraint costs
#
# The constraint saved the parallel lines, but it is not free. Under it, every mix without negative
# coefficients costs exactly 1, and nothing is cheaper. So for a point that lies *between* others,
# the $\ell_1$ cost can no longer choose. Any points around it will do, from whichever subspace, and
# the noise decides. If the subspaces are independent, only its own points can surround it. These
# two examples are not:
#
# - **Two planes through the origin,** the `[2, 2]` of part 2. As linear subspaces they are
#   independent. As affine ones they are not, since they share a point.
# - **Three parallel lines.** Each point of the middle one lies between the other two.

# %% hide=true
# Pictures: two planes, and three parallel lines
Y_planes, plane = simulate.random_subspaces([2, 2], noise=0.005)
Y_three, line_of_three = simulate.parallel_lines(n_lines=3)


def coefficients_both_ways(Y, truth):
    panels = {}
    for name, affine in {"Without the constraint": False, "With it": True}.items():
        C = fast_coefficients(Y, penalty=0.1, affine=affine)
        ari = adjusted_rand_score(truth, segment(C, truth.max() + 1))
        panels[f"{name}: ARI {ari:z.2f}"] = C
    graphs.coefficients(panels, truth)


print(f"Two planes. k-means alone: ARI {k_means_ari(Y_planes, plane):z.2f}")
coefficients_both_ways(Y_planes, plane)
print(f"Three lines. k-means alone: ARI {k_means_ari(Y_three, line_of_three):z.2f}")
coefficients_both_ways(Y_three, line_of_three)

# %% [markdown]
# Without the constraint, the planes come apart perfectly. With it, the points inside each cloud use
# the other plane too. And the middle line leans on its neighbours, so the constraint mends three
# lines only in part. Use it when the subspaces have offsets, and leave it out when they have none.
#
# ## Over to you

# %% [markdown] question=6 title="Design an experiment of your own" bonus=true
# Ask something about SSC that this lesson has not answered. Write down your prediction and the
# reason for it *first*. Then vary one thing, repeat over several seeds, and report what happened,
# also if you were wrong.
#
# Some ideas: groups of very different sizes; points that belong to no subspace; subspaces of ever
# higher dimension; missing entries (the fast solvers accept NaN). `simulate.random_subspaces`,
# `fast_coefficients` and `segment` do most of the work.

# %% [markdown] tags=["rubric"]
# - **0.25** A new question, and a prediction with a reason.
#   - For students: Asks a new question, and makes a prediction with a reason.
# - **0.5** An experiment that varies one thing, with repeats, and a table or plot of the results.
#   - For students: Varies one thing, with repeats, and shows the results.
# - **0.25** A conclusion that follows from them. A refuted prediction earns as much as a confirmed
#   one.
#   - For students: Draws a conclusion that follows from the results.

# %% tags=["solution"]
by_dimension = {}
for dimension in [4, 6, 10, 14, 18]:
    trials = [simulate.random_subspaces([dimension] * 3, 20, 60, 0.01, seed) for seed in range(5)]
    by_dimension[dimension] = [
        adjusted_rand_score(groups, segment(fast_coefficients(points), 3))
        for points, groups in trials
    ]
pd.DataFrame(by_dimension).rename_axis(columns="dimension").agg(["min", "mean", "max"]).round(2)

# %% [markdown] tags=["solution"]
# *One example.* **Does SSC need independent subspaces?** Three subspaces of a 20-dimensional space
# can be independent only up to dimension 6. Beyond that the argument of question 1 fails, so I
# predict that the ARI drops at once.
#
# I drew three random subspaces with 60 points each, varied only their dimension, and used five
# seeds. I was wrong: at dimension 10 the mean ARI is still above 0.95. It falls only when the
# subspaces overlap in most of their directions, and at dimension 18 it is below 0.1. Independence
# is sufficient but not necessary: a detour may exist, as long as it costs more.

# %% [markdown]
# # Part 5 (optional). Where it works
#
# *About 30 minutes. Nothing here is graded, so you may skip to [the end](#Wrap-up).*
#
# ## Moving objects
#
# Back to the street. Follow one spot through $F$ frames, and stack its $2F$ image coordinates in a
# column. If the camera is far away, then in frame $f$ a spot at position $p$ on a rigid object
# appears at $R_f \, p + t_f$, where $R_f$ ($2 \times 3$) and $t_f$ describe how the object has
# turned and moved. All spots on the object share those, and differ only in the three numbers of
# $p$. So **each object's tracks lie in an affine subspace of dimension 3 at most**, however wildly
# it moves.
#
# We simulate three objects that start in the same place. A dot marks the end of each track.

# %% hide=true
# Picture: the tracks, sorted by your functions
Y_tracks, objects = simulate.rigid_motions(n_objects=3, n_frames=15)
by_place = best_of_ten(clustering.run_k_means, Y_tracks.T, 3)
by_motion = my_segment(fast_coefficients(Y_tracks, alpha=800, affine=True), 3)
motion_dimensions = clustering.fit_subspaces(Y_tracks, by_motion, energy=0.999)[0]

print(f"k-means alone: ARI {adjusted_rand_score(objects, by_place):.2f}")
print(f"SSC:           ARI {adjusted_rand_score(objects, by_motion):.2f}")
print(f"The tracks have {len(Y_tracks)} numbers each. Dimensions found:", *motion_dimensions)
experiments.tracks(Y_tracks, by_motion)

# %% [markdown]
# ## Corrupted entries
#
# A tracker slips, or a shadow falls over part of a face: a few entries are far off while the rest
# are fine.
#
# Squaring makes those few errors dominate the misfit. The paper's remedy is the same trick once
# more: write $Y = YC + E$, and ask for the errors $E$ to be sparse too.
#
# $$\min_{C,\,E} \;\; \|C\|_1 + \lambda_e \|E\|_1
# \qquad \text{subject to} \qquad Y = YC + E, \quad C_{ii} = 0$$
#
# We damage about 10% of all entries, and solve with both models. To be fair to both, each gets an
# `alpha` that suits it, which we found by trying. The model for noise then gets most points right,
# and the one for outliers all of them. Swap the two values, and see how wrong a comparison at one
# shared setting could be. Try other amounts of damage too: when does each model give up?

# %%
Y_clean, clean_truth = simulate.random_subspaces([4, 4, 4], 100, noise=0.005)
Y_damaged = simulate.corrupt(Y_clean, share=0.1, size=0.8)
experiments.damage(Y_clean[:, 0], Y_damaged[:, 0])

C_models = {}
for kind, its_alpha in {"noise": 1.5, "outliers": 5}.items():
    C_model = fast_coefficients(Y_damaged, alpha=its_alpha, errors=kind)
    model_ari = adjusted_rand_score(clean_truth, segment(C_model, 3))
    C_models[f"Model for {kind}: ARI {model_ari:z.2f}"] = C_model
graphs.coefficients(C_models, clean_truth)
print(f"k-means alone: ARI {k_means_ari(Y_damaged, clean_truth):z.2f}")

# %% [markdown]
# ## Handwritten digits
#
# An image of 8 × 8 pixels is a point in 64 dimensions, and slanting or thickening a digit moves it
# along a few directions only. So each digit is *roughly* a subspace. Here you can see what a sparse
# representation is: each image on the left, and the images that it gives the most weight.

# %% hide=true
# Picture: four digits, and the images that explain them
digits = load_digits()
Y_digits, digit = normalize(digits.data[:900]).T, digits.target[:900]
C_digits = fast_coefficients(Y_digits, alpha=20)
experiments.image_sums(Y_digits, C_digits, points=[0, 3, 4, 8])

# %% [markdown]
# The paper has one more refinement: it scales every row of the embedding to length 1 before
# k-means. A row's direction tells its group, while its length varies widely within a group.

# %%
digit_rows = embed(C_digits, 10)
inputs = {
    "k-means alone": Y_digits.T,
    "SSC": digit_rows,
    "SSC, rows of length 1": normalize(digit_rows),
}
digit_ari = {
    name: adjusted_rand_score(digit, best_of_ten(clustering.run_k_means, rows, 10))
    for name, rows in inputs.items()
}
pd.Series(digit_ari).round(2).to_frame("ARI")

# %% [markdown]
# That step helps here, as on most samples of the digits, but the result stays far from perfect. Nor
# is it a clear win over k-means alone, which sometimes does just as well. Unlike the tracks, digits
# of one kind lie close together, and that is all that k-means needs.
#
# ## The paper's own data
#
# Elhamifar and Vidal tested SSC on two collections, which are not ours to hand out:
#
# - **Hopkins 155**: spots tracked through videos with two or three motions (Tron and Vidal, 2007;
#   from the Johns Hopkins Vision Lab). You need the folder with the `<name>_truth.mat` files.
# - **Extended Yale B**: faces under changing light (Georghiades, Belhumeur and Kriegman, 2001; Lee,
#   Ho and Kriegman, 2005). You need a MATLAB file of cropped images, with the variables
#   `EYALEB_DATA` (pixels × images) and `EYALEB_LABEL`.
#
# If you have a copy, fill in its path. The paper also prunes and rescales
# $C$ before it builds the graph, so expect other numbers than it reports.

# %%
hopkins_folder = ""  # such as "~/data/Hopkins155"
yale_file = ""  # such as "~/data/ExtendedYaleB.mat"

if hopkins_folder:
    for name, (Y_video, motion) in list(load_hopkins(hopkins_folder).items())[:5]:
        groups = my_segment(fast_coefficients(Y_video, alpha=800, affine=True), motion.max() + 1)
        print(f"{name}: ARI {adjusted_rand_score(motion, groups):.2f}")
        print(f"  k-means alone: ARI {k_means_ari(Y_video, motion):z.2f}")

if yale_file:
    Y_faces, person = load_yale(yale_file)
    C_faces = admm_coefficients(Y_faces[:, person < 2], alpha=20, errors="outliers").C.toarray()
    print(f"two people: ARI {adjusted_rand_score(person[person < 2], my_segment(C_faces, 2)):.2f}")
    print(f"  k-means alone: ARI {k_means_ari(Y_faces[:, person < 2], person[person < 2]):z.2f}")

# %% [markdown]
# # Wrap up
#
# ## What to remember
#
# - Points of one subspace explain each other cheaply. Minimising $\|c\|_1$ turns that into a
#   sparse graph, with no need to know the subspaces first.
# - The Laplacian's lowest eigenvectors turn the graph into clumps that k-means can find. PCA on
#   each clump then gives its dimension and basis.
# - The affine constraint allows for offsets, at a price: all mixes without negative coefficients
#   then cost the same.
# - Counting the groups is harder than finding them once you know how many there are.
# - The method returns groups whether or not the data are a union of subspaces. Before you believe
#   them, look at the graph, vary the settings, and give a simple rival a fair chance.
#
# ## Hand in

# %%
board("ssc")

# %% [markdown] edition="repository"
# 1. Choose **Kernel > Restart Kernel and Run All Cells**, read your answers once more, and save the
#    notebook.
# 2. **Commit and push** `a4/clustering.py`. You may push this notebook too: a marker can consult
#    it, and it never lowers your grade.
# 3. In a second terminal, in the same folder, run `uv run a4 report ssc --student s1234567` with
#    your own student number (with conda or pip, leave out `uv run`). It builds `SSC_s1234567.pdf`
#    from your answers, and lists anything that is still missing.
# 4. **Upload that PDF** to your course's platform.

# %% [markdown] edition="notebook"
# 1. Choose **Runtime > Restart session and run all** on Colab, or **Kernel > Restart Kernel and Run
#    All Cells** in JupyterLab. The board above then shows the code that will be graded.
# 2. Read your answers once more. Your report is made of what stands under each question, with its
#    outputs. Paste any image into its cell: no other file is read.
# 3. Save the notebook, and run the board once more: it lists what still stands in the way.
# 4. Save again, **download it as an `.ipynb` file, and upload that** to your course's
#    platform. It is all that you hand in.

# %% [markdown]
# ## Further reading
#
# 1. Ehsan Elhamifar and René Vidal, [Sparse Subspace Clustering: Algorithm, Theory, and
#    Applications](https://arxiv.org/pdf/1203.1005.pdf), IEEE TPAMI, 2013. The paper behind this
#    lesson.
# 2. The same authors, [Sparse Subspace
#    Clustering](http://cis.jhu.edu/~ehsan/Downloads/SSC-CVPR09-Ehsan.pdf), CVPR 2009. The earlier,
#    shorter account.
# 3. Ulrike von Luxburg, [A Tutorial on Spectral
#    Clustering](http://people.csail.mit.edu/dsontag/courses/ml14/notes/Luxburg07_tutorial_spectral_clustering.pdf),
#    from 2007. The theory of part 2.
# 4. Juan Orduz, [spectral clustering in Python](https://juanitorduz.github.io/spectral_clustering/),
#    step by step.
# 5. scikit-learn's description of the [Wine
#    data](https://scikit-learn.org/stable/modules/generated/sklearn.datasets.load_wine.html).
