# %% [markdown]
# # Dimensionality reduction with PCA
#
# A tumour sample is described by 30 measurements, and many of them say nearly the same thing. Could
# a handful of numbers do the job instead? **Principal component analysis** (PCA) finds such
# numbers. In this lesson you build it from NumPy's parts, put it to work on messy medical data, and
# then look hard at whether it deserves the credit that it seems to earn.
#
# **By the end you can**
#
# - explain what a component, a score and a residual are, and get them from a singular value
#   decomposition;
# - choose how many components to keep, and say what they mean;
# - prepare data and evaluate a model without letting the test set leak in;
# - design a comparison that shows *which* step of a method makes the difference.
#
# You need NumPy arrays, matrix products, and the idea of a training set and a test set.
#
# Run the next cell (Shift+Enter). It shows your board of exercises, and brings it up to date
# whenever you run it again.

# %%
# %reload_ext a4.lesson
from a4.lesson import board

board("pca")

# %% [markdown] edition="repository"
# ## How to work
#
# 1. **Exercises go in [a4/reduction.py](../a4/reduction.py)**, not in this notebook. `a4 lab` opens
#    it beside the lesson. Each function's docstring says exactly what is asked. Read the functions
#    marked *Given* too: you will use them.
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
#    text cell to edit it). A few clear sentences beat a page. You and the lesson share one set of
#    variables. If you change one that a lesson cell uses, that cell says so, and how to go back.
# 5. Now and then you are asked to **predict** a result. That is not graded, and a wrong guess
#    teaches you more than no guess.
# 6. **Back another day?** Run all cells first, from the menu. That brings back the variables, and
#    the sliders and buttons.
#
# You hand in the eight exercises, and a report with your answers to the nine questions. Question 6
# is a bonus and question 9 counts double. Both parts must be your own work;
# [the last section](#Hand-in) says how to hand them in.

# %% hide=true
# Set up: np, pd, plt, our figures and some data
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from a4 import reduction
from a4.datasets.tumours import create_big_X_y, feature_names, patient_of_each_row
from a4.evaluation import NFolds, helpful_eq, mean_squared_error
from a4.figures.components import component_images, image_rows, loadings, scree_plot
from a4.figures.geometry import newcomers, point_clouds, projection
from a4.figures.tables import table_tops
from a4.figures.validation import accuracy_against_k, compare_accuracies
from a4.figures.validation import folds_by_patient, folds_by_row
from a4.lesson import Slider, predict, sliders

np.set_printoptions(precision=3, suppress=True)
_ = threadpool_limits(1)  # one core for every method, so that their times can be compared

pair = ["mean radius", "mean concavity"]
all_samples = load_breast_cancer(as_frame=True).data[pair].sample(frac=1, random_state=3).to_numpy()
samples = all_samples[:60]
samples_norm = scale(samples)

# %% [markdown]
# # Part 1. Build PCA
#
# *About 2 hours: exercises 1 to 3, questions 1 and 2.*
#
# ## New features from a matrix product
#
# Write the data as a matrix $\mathbf{X}$ with one row for each of $n$ instances and one column for
# each of $d$ numerical features. A row is then a point in a space of $d$ dimensions. Suppose that
# every column has mean zero, so that the cloud of points sits around the origin. Many ways of
# making $k$ new features come down to choosing a $d \times k$ matrix $\mathbf{T}$:
#
# $$
# \underset{n \times k}{\mathbf{W}} = \underset{n \times d}{\mathbf{X}} \; \underset{d
# \times k}{\mathbf{T}}
# $$
#
# - A **diagonal** $\mathbf{T}$ *scales* each feature by a factor of its own.
# - Leave out some of its columns, and it also *selects* features.
# - An **orthogonal** $\mathbf{T}$, one with $\mathbf{T}\mathbf{T}^\top = \mathbf{I}$, *rotates* or
#   mirrors the cloud. All distances stay as they were.
#
# Follow the star through the pictures. Then put other numbers in the matrices.

# %%
rng = np.random.default_rng(0)
cloud = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 80)
stretch = np.array([[1.5, 0.0], [0.0, 0.4]])
turn = np.array([[0.6, 0.8], [-0.8, 0.6]])

panels = {
    "cloud": cloud,
    "cloud @ stretch": cloud @ stretch,
    "cloud @ turn": cloud @ turn,
}
point_clouds(panels, alt="A cloud, then flattened, then turned.")

# %% [markdown]
# PCA is a rotation followed by a selection. It turns the cloud so that most of the spread lies
# along the first few axes, and drops the others. It never looks at class labels, which makes it an
# *unsupervised* method.
#
# ## Centre and scale
#
# PCA goes looking for variance, and variance depends on units: write a length in millimetres
# instead of metres, and its variance is a million times larger. To give all features the same say,
# we *normalise* each column $j$ with its mean $\mu_j$ and standard deviation $\sigma_j$:
#
# $$z_{ij} = \frac{x_{ij} - \mu_j}{\sigma_j}$$

# %% [markdown] exercise="center_and_scale"
# Normalise a matrix, and hand back the means and standard deviations too. They are what it takes to
# find the way back to the original units, which is the second half of this exercise.

# %% hide=true
# Picture: 60 real tumours, before and after your function
my_norm = reduction.center_and_scale(samples.copy())[0]
point_clouds(
    {"As measured": samples, "After your center_and_scale": my_norm},
    alt="As measured, the tumours form a flat streak far from the origin. Normalised, they form "
    "a slanted cloud around it.",
    names=pair,
)

# %% [markdown]
# ## Which direction keeps the most?
#
# As measured, concavity hardly seems to vary, only because its numbers are small. After
# normalising, the shape of the cloud appears.
#
# To describe each tumour with one number instead of two, draw a line through the origin and move
# every point to the nearest spot on that line, its *projection*.
#
# - The line's direction, a vector of length 1, is a **component**.
# - How far along the line a point lands is its **score**: one number for each point.
# - Score times component is the point's **reconstruction**. What is missing from it is the
#   **residual**.

# %% hide=true
# Make a prediction
residual_guess = predict(
    "Turn the line until the scores have the largest variance. What are the residuals like there?",
    ["As large as they get", "As small as they get", "Somewhere in between"],
)

# %% hide=true
# Slider: turn the line
sliders(
    lambda degrees: projection(samples_norm, degrees, [f"{name}, normalised" for name in pair]),
    degrees=Slider("direction (degrees)", range(0, 181, 5), start=110),
)
turns = np.radians(range(0, 180, 5))
along = np.var(samples_norm @ [np.cos(turns), np.sin(turns)], axis=0)
across = np.var(samples_norm @ [-np.sin(turns), np.cos(turns)], axis=0)
residual_guess.reveal({across.argmax(): 0, across.argmin(): 1}.get(along.argmax(), 2))

# %% [markdown]
# Move the slider and watch the two numbers in the title: their sum never changes. That is
# Pythagoras. A point's squared distance from the origin is its squared score plus its squared
# residual, and turning the line does not move the point. So *keeping the most variance* and *making
# the smallest error* are one and the same goal.
#
# The direction that reaches it is the **first principal component**. With more features, the second
# is the direction of most variance among those at right angles to the first, the third is at right
# angles to both, and so on. Each is a weighted sum of the original features. Keep $k$ of them, and
# you have a compressed, approximate copy of the data:
#
# $$
# \underset{n \times d}{\mathbf{X}_\text{norm}} \approx \underset{n \times k}{\text{score}}
# \;\; \underset{k \times d}{\text{components}}
# $$
#
# ## What we are aiming for
#
# Here is [scikit-learn's
# PCA](https://scikit-learn.org/stable/modules/generated/sklearn.decomposition.PCA.html) with
# $k = 1$, on a matrix that is small enough to check by hand. Soon your own code will give these
# numbers. And if an exercise holds you up, you can go on with these classes: `StandardScaler`
# normalises, `PCA` finds components and scores, and `SimpleImputer` fills gaps.

# %%
# A small matrix X, and its PCA
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

X = np.array([[0.0, 0.4], [1.0, 2.0], [2.0, 3.2], [3.0, 5.3]])
X_norm = StandardScaler().fit_transform(X)

small_pca = PCA(n_components=1).fit(X_norm)
components = small_pca.components_
score = small_pca.transform(X_norm)
X_norm_rebuilt = small_pca.inverse_transform(score)

print(f"component: {components}\nscores: {score.ravel()}")
print(f"normalised:\n{X_norm}\nrebuilt:\n{X_norm_rebuilt}")
print(f"error: {mean_squared_error(X_norm, X_norm_rebuilt):.4f}")

# %% [markdown] question=1 title="Why does one component rebuild the small data set so well?"
# Half of the numbers in `X` were thrown away, yet the error above is tiny. What is it about *these*
# data that allows that?

# %% [markdown] tags=["rubric"]
# - **0.5** The two features are strongly (linearly) correlated, or: the points lie almost on a
#   line.
#   - For students: Names the property of these data that makes it possible.
# - **0.5** Links that to PCA: the first component follows that line and holds nearly all the
#   variance, so the residuals are small.
#   - For students: Links that property to what the first component does.
#
# "The data set is small" or "PCA keeps the most variance" alone earns nothing: both hold for four
# points on the corners of a square too.

# %% [markdown] tags=["solution"]
# The second feature is almost a linear function of the first (their correlation is 0.994), so the
# four points lie very nearly on one line. The first component runs along that line and holds 99.7%
# of the variance. A point's position along it fixes both features, and all that is lost is its tiny
# distance from the line.

# %% [markdown]
# ## The singular value decomposition
#
# Trying all directions with a slider works in a plane, but not in 30 dimensions. Linear algebra
# finds all the best directions at once. Every $n \times d$ matrix has a **singular value
# decomposition** (SVD); with $r = \min(n, d)$,
#
# $$
# \underset{n \times d}{\mathbf{X}} = \underset{n \times r}{\mathbf{U}} \; \underset{r
# \times r}{\mathbf{\Sigma}} \; \underset{r \times d}{\mathbf{V}^\top}
# $$
#
# - The columns of $\mathbf{U}$ and of $\mathbf{V}$ are the left and right *singular vectors*. They
#   are orthonormal, of length 1 and at right angles to each other:
#   $\mathbf{U}^\top\mathbf{U} = \mathbf{V}^\top\mathbf{V} = \mathbf{I}$.
# - $\mathbf{\Sigma}$ is diagonal. It holds the *singular values*
#   $s_1 \ge s_2 \ge \dots \ge s_r \ge 0$.
#
# This is the *thin* SVD, which
# [`np.linalg.svd`](https://numpy.org/doc/stable/reference/generated/numpy.linalg.svd.html) gives
# with `full_matrices=False`; the full one pads $\mathbf{U}$ and $\mathbf{V}$ until they are square.
# NumPy returns $\mathbf{V}^\top$ rather than $\mathbf{V}$, and only the diagonal of
# $\mathbf{\Sigma}$.
#
# Read from left to right, the formula is a recipe for the data, in the steps that we began with:
#
# 1. $\mathbf{U}$ has a row for each point, and is a round cloud: no direction is special.
# 2. $\mathbf{\Sigma}$ is diagonal, so it *scales*: axis $i$ is stretched by $s_i$.
# 3. $\mathbf{V}^\top$ *rotates* (or mirrors) the stretched cloud into place.

# %% hide=true
# Picture: the 60 tumours, built in these three steps
left, singular_values, right = np.linalg.svd(samples_norm, full_matrices=False)
Sigma = np.diag(singular_values)
point_clouds(
    {"U": left, "UΣ": left @ Sigma, "UΣVᵀ: the tumours": left @ Sigma @ right},
    alt="A round cloud; that cloud stretched along the horizontal axis; and the stretched cloud "
    "turned into the slanted cloud of normalised tumours.",
)

# %% [markdown]
# The middle picture is the one that PCA is after: the same cloud, with its longest direction along
# the first axis. Each column of $\mathbf{U}$ has length 1, so after stretching, the squares in
# column $i$ add up to $s_i^2$. The variance along axis $i$ is their mean, $s_i^2 / n$. So component
# $i$ *explains* this share of the total:
#
# $$R_i^2 = \frac{s_i^2}{s_1^2 + \dots + s_r^2}$$
#
# The singular values are unique, but the vectors are not. Flip the sign of a column of $\mathbf{U}$
# and of the same column of $\mathbf{V}$, and the product stays the same. (Equal singular values
# leave even more freedom.) So two correct programs may give components that point opposite ways.
# The checks accept both.
#
# **The link to the covariance matrix.** Many books define the components as the eigenvectors of the
# covariance matrix. Its entry $(j, l)$ is the mean product of the centred features $j$ and $l$, so
# it is $\mathbf{X}^\top\mathbf{X} / n$. Put the SVD in, and $\mathbf{U}^\top\mathbf{U}$ drops out:
#
# $$
# \frac{\mathbf{X}^\top\mathbf{X}}{n}
# = \frac{\mathbf{V}\mathbf{\Sigma}\,\mathbf{U}^\top\mathbf{U}\,\mathbf{\Sigma}\mathbf{V}^\top}{n}
# = \mathbf{V} \, \frac{\mathbf{\Sigma}^2}{n} \, \mathbf{V}^\top
# $$
#
# Multiply this by column $i$ of $\mathbf{V}$, and you get that column back, times $s_i^2 / n$. So
# the columns of $\mathbf{V}$ *are* those eigenvectors, and the eigenvalues are the variances along
# them. Try both routes on the small matrix, and find the same numbers in each. (`eigh` lists the
# smallest eigenvalue first, and gives the vectors as columns.)

# %%
# Two routes to the components of X
U, Sigma_elements, V_transpose = np.linalg.svd(X_norm, full_matrices=False)
R_squared = Sigma_elements**2 / np.sum(Sigma_elements**2)
print(f"U:\n{U}\nV_transpose:\n{V_transpose}")
print(f"Sigma_elements: {Sigma_elements}, R_squared: {R_squared}")
print(f"variances: {Sigma_elements**2 / len(X)}")

covariance = X_norm.T @ X_norm / len(X)
eigenvalues, eigenvectors = np.linalg.eigh(covariance)
print(f"\neigenvalues: {eigenvalues}\neigenvectors:\n{eigenvectors}")

# %% [markdown] exercise="svd_to_components_and_score"
# Hold $\mathbf{X}_\text{norm} = (\mathbf{U}\mathbf{\Sigma})\,\mathbf{V}^\top$ next to
# $\mathbf{X}_\text{norm} \approx \text{score} \cdot \text{components}$. Which factor holds
# directions, and which holds positions along them? The shapes tell you whether to keep $k$ rows or
# $k$ columns of each.

# %% hide=true
# Your component and scores for X, and the way back
_, orig_center, orig_std = reduction.center_and_scale(X.copy())
my_components, my_score = reduction.svd_to_components_and_score(U, Sigma_elements, V_transpose, 1)
my_rebuilt = my_score @ my_components

print(f"component: {my_components}\nscores: {my_score.ravel()}")
print("Rebuilds what scikit-learn rebuilt:", helpful_eq(my_rebuilt, X_norm_rebuilt))
print(f"X:\n{X}\nrebuilt:\n{reduction.uncenter_and_unscale(my_rebuilt, orig_center, orig_std)}")

# %% [markdown] question=2 title="Plot the points, their reconstructions and the component"
# Write your own matplotlib code for one scatter plot with the four rows of `X_norm`, their
# reconstructions `X_norm_rebuilt`, and the principal component `components[0]` as an arrow or a
# line from the origin. Label the axes and add a legend. Then say in one sentence where the
# reconstructions lie.
#
# `plt.arrow` draws an arrow, and `plt.axis("equal")` keeps right angles right. Your arrow may point
# the other way. For fun, draw both components, each with its `R_squared` as its length.

# %% [markdown] tags=["rubric"]
# - **0.5** The true points and their reconstructions, told apart, in the same units.
#   - For students: The plot shows the points and their reconstructions, told apart and in the same
#     units.
# - **0.25** The component, in the direction of the reconstructions (either sign).
#   - For students: The plot shows the component, in the right direction.
# - **0.25** Labelled axes, a legend, and the remark that the reconstructions lie on the component's
#   line.
#   - For students: The plot has labelled axes and a legend, and the answer says where the
#     reconstructions lie.
#
# A plot in the original units is fine if the component is converted too.

# %% tags=["target"]
from a4.figures.style import picture, subplots

figure, axes = subplots(size=(4.6, 4.2))
axes.scatter(*X_norm.T, s=70, label="true")
axes.scatter(*X_norm_rebuilt.T, s=50, marker="x", linewidth=2, label="rebuilt, k = 1", zorder=3)
axes.arrow(0, 0, *components[0], width=0.012, head_width=0.09, color="gray", label="component")
axes.set(xlabel="feature 0, normalised", ylabel="feature 1, normalised", aspect="equal")
axes.legend()
picture(
    figure,
    "Four points near a rising diagonal, a cross beside each, and an arrow from the origin along "
    "that diagonal.",
)

# %% [markdown] tags=["solution"]
# All four reconstructions lie on the line through the origin along the component, each at the spot
# nearest to its true point.

# %% [markdown]
# ## New data
#
# A model is fitted once and then used on instances that it has never seen. New rows have no place
# in $\mathbf{U}$, so where do their scores come from? Multiply both sides of the SVD by
# $\mathbf{V}$, and use $\mathbf{V}^\top\mathbf{V} = \mathbf{I}$:
#
# $$
# \mathbf{X}_\text{norm}\mathbf{V} = \mathbf{U}\mathbf{\Sigma}\mathbf{V}^\top\mathbf{V} =
# \mathbf{U}\mathbf{\Sigma}
# $$
#
# The right-hand side holds the scores, and the left-hand side gets them without $\mathbf{U}$. That
# works for any row. We have found the matrix $\mathbf{T}$ that we began with: it is the first $k$
# columns of $\mathbf{V}$.

# %% [markdown] exercise="score_new_data"
# New rows arrive in the original units. Their scores are comparable with the old ones only if they
# are normalised with the *old* means and standard deviations. (What would become of a single new
# row that was centred on its own mean?)

# %% [markdown]
# ## All of it in one function
#
# The given function `reduction.pca(X, k)` chains your exercises 1 and 2. It returns a dictionary
# with everything that is needed later. Below, it finds the first component of the 60 tumours, and
# your exercise 3 then scores eight others.

# %%
fit = reduction.pca(samples, 1)
center, std = fit["orig_center"], fit["orig_std"]
direction = fit["components"]

others = all_samples[60:68]
new_score = reduction.score_new_data(others, center, std, direction)
back = reduction.uncenter_and_unscale(new_score @ direction, center, std)
newcomers(samples, others, back, pair)

# %% [markdown]
# The residuals meet the line at right angles on the normalised scale. In the original units they
# need not.
#
# ## More than two dimensions
#
# Nothing in your code depends on $d = 2$. A handwritten digit of 8 × 8 pixels is a point with 64
# coordinates. We leave out the pixels along the edges that are nearly always blank (scaling would
# blow up their rare specks of ink), which leaves 48 features.

# %% hide=true
# Picture: the digits. Then make a prediction
digit_images = load_digits().images
inked = digit_images.std(axis=0) > 1
digits = digit_images[:, inked]
image_rows({"digits": digits[:10]}, inked, f"The first 10 of {len(digits)} rows")
digits_guess = predict(
    "How many of the 48 components does it take to explain half of the digits' variance?",
    ["1 or 2", "3 to 8", "9 to 20", "More than 20"],
)

# %% hide=true
# Pictures: your components of the digits
digits_fit = reduction.pca(digits, 6)
k_for_half = np.searchsorted(np.cumsum(digits_fit["R_squared"]), 0.5) + 1
digits_guess.reveal(np.searchsorted([2, 8, 20], k_for_half))
scree_plot(digits_fit["R_squared"])
component_images(digits_fit["components"], inked)

# %% [markdown]
# The top left picture is a **scree plot**, named after the rubble at the foot of a cliff. Read it
# together with the running total on the right: what does one more component buy?
#
# A component has a weight, its **loading**, for each feature. Here the features are pixels, so a
# component is itself an image. A digit scores high on a component if it has more ink than usual
# where the image is red, and less where it is blue. At the end of the lesson you will rebuild the
# digits from these patterns.

# %% [markdown]
# # Part 2. Put PCA to work
#
# *About 3 hours: exercises 4 to 7, questions 3 to 7.*
#
# Does PCA help a classifier to be more accurate, or faster? We will try it with a support vector
# machine. The answer depends on the model as well as on the data, so the way to find out matters
# more than this one result.
#
# ## The data
#
# The [Wisconsin breast cancer
# data](https://scikit-learn.org/stable/datasets/toy_dataset.html#breast-cancer-dataset), collected
# by Wolberg, Street and Mangasarian, describe 569 patients. A few cells were drawn from each
# patient's tumour with a fine needle and photographed under a microscope. Ten properties were
# measured for each cell nucleus in the image:
#
# | Property | Meaning |
# |:--|:--|
# | radius | average distance from the centre to the outline |
# | texture | standard deviation of the grey values |
# | perimeter | length of the outline |
# | area | surface inside the outline |
# | smoothness | how much the radius varies locally (higher is *less* smooth) |
# | compactness | perimeter² / area − 1 (lowest for a circle) |
# | concavity | how deep the dents in the outline are |
# | concave points | how many dents there are |
# | symmetry | how much the two halves differ |
# | fractal dimension | how ragged the outline is, measured like a coastline |
#
# Each property is summed up over the image in three ways: its **mean**, its standard **error**, and
# its **worst** value (the mean of the three largest). That makes 30 numerical features. The label
# is 0 for malignant and 1 for benign.
#
# To give you more to do, `create_big_X_y` makes the data larger and messier:
#
# - it takes ten copies of each row, and adds normal noise with a quarter of each feature's standard
#   deviation;
# - it puts two made-up yes/no tests in front, each of which agrees with the diagnosis 60% of the
#   time. They are *categorical*, and `non_num_idx` lists their columns;
# - it removes a tenth of the measurements, leaving `np.nan`.
#
# We set a test set aside before we look at anything.

# %% hide=true
# Make X_train, X_test, y_train and y_test
big_X, big_y, non_num_idx = create_big_X_y()
names = feature_names()
num_names = names[len(non_num_idx) :]

X_train, X_test, y_train, y_test = NFolds(big_X, big_y, seed=5).get_fold(0)
print(f"{len(X_train)} training rows, {len(X_test)} test rows, non_num_idx = {non_num_idx}")
table_tops({"X_train (a cross is a missing value)": X_train})

# %% [markdown]
# ## Explore the training set
#
# This step is not graded, but the questions are easier after it. Get to know `X_train` and
# `y_train`. How common is each class? How large are the features, and how do their histograms look?
# Which ones move together? `pd.DataFrame(X_train, columns=names)` has the methods `describe`,
# `hist` and `corr`, and all three cope with gaps.

# %% tags=["scratch"]
print(f"{y_train.mean():.0%} of the training rows are benign")
table = pd.DataFrame(X_train, columns=names)[num_names]
table.agg(["mean", "std", "skew"]).T.assign(with_radius=table.corr()["mean radius"]).round(3)

# %% [markdown]
# ## Missing values
#
# Neither the SVD nor the classifier accepts `np.nan`. The simplest cure is *mean imputation*: put
# the column's mean in each gap. A mean is something that you learn from data, though, and the test
# set stands for the patients of the future. Nothing may be learnt from it.

# %% [markdown] exercise="mean_impute"
# Fill the gaps in both sets. Beware that a sum with `np.nan` in it is `np.nan`, and that
# `np.nan == np.nan` is false.

# %% hide=true
# Picture: the table before and after your function
X_train_filled, X_test_filled = reduction.mean_impute(X_train.copy(), X_test.copy())
table_tops({"X_train": X_train, "After your mean_impute": X_train_filled})

# %% [markdown]
# ## Numerical columns only
#
# Directions and distances make sense for measurements, but not for the codes of categories. Code
# three blood groups as 0, 1 and 2, and one of them lies between the others for no reason. A yes/no
# column is harmless, since normalising makes all its codings the same, up to the sign. But we want
# one rule for any table, so PCA gets the numerical columns only.

# %% [markdown] exercise="only_num"
# Leave out the columns that `non_num_idx` lists. In our data they come first, but this function
# must not count on that.

# %%
# Your PCA of the numerical columns
my_num = reduction.only_num(X_train_filled, non_num_idx)
pca_dict = reduction.pca(my_num, 2)
print("Your first shares:", pca_dict["R_squared"][:4])

# %% [markdown]
# ## How much do the components explain?
#
# Here scikit-learn fills the gaps, normalises and finds all components. The questions use these
# results, so they work however far you are with the exercises.

# %%
# All components of the training set
from sklearn.impute import SimpleImputer

X_train_gaps = X_train[:, 2:].copy()  # without the two yes/no tests
X_train_num = SimpleImputer().fit_transform(X_train_gaps)
X_train_norm = StandardScaler().fit_transform(X_train_num)

tumour_pca = PCA().fit(X_train_norm)
tumour_scores = tumour_pca.transform(X_train_norm)
shares = tumour_pca.explained_variance_ratio_
print("The first shares:", shares[:4])

# %% [markdown] question=3 title="Which change to the features would let few components explain more?"
# Propose a change to one or more numerical columns after which the first few components would
# explain a larger share of the variance. Say why you expect it to work. Keep in mind that every
# column is normalised afterwards, and think of what was done to these data: noise, gaps, and means
# in the gaps.
#
# You are welcome to try it, on a copy of `X_train_num` or of `X_train_gaps`, with the code above.
# The noise has made some values negative in 15 columns, where a plain root or logarithm gives NaN.

# %% [markdown] tags=["rubric"]
# - **0.5** A concrete change that normalising does not undo and that can be applied to these data:
#   filling gaps from correlated columns, averaging or dropping noisy columns, clipping long tails.
#   - For students: Proposes a concrete change that suits these data and still matters after
#     normalising.
# - **0.5** A sound reason: PCA captures only *linear* relations, so the change must make the
#   columns more linearly correlated or remove variance that they do not share.
#   - For students: Explains, from how PCA works, why the change should help.
#
# A demonstration is optional, and an honest one that shows no gain loses nothing. A root or
# logarithm counts if it is for columns with no negative values or says how to treat those,
# although on these data it lowers the share. Shifting or rescaling a column earns nothing, because
# normalising undoes it. Skipping the normalisation earns 0.5 if the answer sees that the gain is an
# artefact of the units.

# %% tags=["solution"]
from sklearn.linear_model import LinearRegression

refilled = X_train_num.copy()
for column, gaps in enumerate(np.isnan(X_train_gaps).T):
    rest = X_train_num[:, np.arange(30) != column]
    line = LinearRegression().fit(rest[~gaps], X_train_num[~gaps, column])
    refilled[gaps, column] = line.predict(rest[gaps])

variants = {
    "means in the gaps": X_train_num,
    "predictions in the gaps": refilled,
    "outliers clipped": X_train_num.clip(*np.percentile(X_train_num, [2, 98], axis=0)),
}
share_of_two = {}
for name, values in variants.items():
    share_of_two[name] = PCA(2).fit(scale(values)).explained_variance_ratio_.sum()
    print(f"{name}: two components explain {share_of_two[name]:.1%}")

# %% [markdown] tags=["solution"]
# Few components explain much when the columns are strongly *linearly* related. A mean in a gap
# ignores the rest of its row: a large tumour with a missing area gets an average area. That weakens
# the correlations. So I would fill each gap with a prediction from the other columns.
#
# Tried out, two components explain 54.2% with the means and 60.6% with the predictions. Clipping
# long tails helps less: it gives 55.5%. A larger share need not make a better classifier, since
# the predictions add no new information.

# %% [markdown] question=4 title="How many components would you keep, and why?"
# Choose a number of components $k$ for the tumour data and defend it, using the training set alone.
# Name your criterion, and the share of the variance that your choice keeps.
#
# A figure will help. `shares` holds every component's share, and `scree_plot(shares)` draws them.

# %% [markdown] tags=["rubric"]
# - **0.5** A definite k with a named criterion: an elbow, a threshold on the running total,
#   components that explain more than one feature's worth, or cross-validation within the training
#   set.
#   - For students: Chooses a definite number of components, by a named criterion.
# - **0.5** Evidence from the training set that fits that criterion, with the share of variance
#   kept.
#   - For students: Backs the choice with evidence from the training set, and gives the share of
#     variance kept.
#
# Any k that follows from its argument is right. For reference, the running total is 54% at k = 2,
# 74% at 5, 80% at 7, 90% at 14 and 95% at 21. A choice made on the test set earns at most 0.5.

# %% tags=["solution"]
scree_plot(shares)

# %% [markdown] tags=["solution"]
# I would keep six, which explain 78% of the variance. Each of the first six explains more than a
# single normalised feature does (one thirtieth), and the seventh does not. From there the scree
# plot is a long, flat tail. Reaching 95% would take 21 components, which is hardly a compression.
# The price is that the tail is not all noise, so a classifier may do better with more than six.

# %% [markdown]
# ## Put the table back together
#
# The classifier should still see the two yes/no tests. So the scores take the place of the
# numerical columns, and the categorical ones stay.

# %% [markdown] exercise="replace_num_with_score"
# The result is usually narrower than `X`, so you cannot just overwrite columns. From here on you
# may assume that the categorical columns come first.

# %% hide=true
# Picture: the table with your scores in it
with_score = reduction.replace_num_with_score(X_train_filled, non_num_idx, pca_dict["score"])
table_tops({"X_train_filled": X_train_filled, "With scores": with_score})

# %% [markdown]
# The given function `reduction.preprocess(X_train, X_test, non_num_idx, pca_k)` chains all that you
# have written so far. Read it now, and follow the test set through it: it is transformed, but
# nothing is ever fitted to it.
#
# ## Cross-validation
#
# One test set gives one accuracy, which depends on the luck of the split. *Cross-validation* cuts
# the rows into folds and lets each fold be the test set once. *Repeating* that with other shuffles
# steadies the estimate further, both of accuracy and of time. With fixed seeds, every method meets
# the very same splits, which keeps a comparison fair.
#
# The given class `NFolds`, in [`a4.evaluation`](../a4/evaluation.py), does this in two steps:
#
# 1. `NFolds(X, y, n_folds, seed)` shuffles the rows and cuts them into folds. One such object is
#    one *repeat*.
# 2. Its method `get_fold(j)` gives four arrays: the features of the training set and of the test
#    set, and then the labels of each. Fold `j` is the test set, and all other folds together are
#    the training set.
#
# Here it splits eight rows whose only feature is their own number. Run it with each `j` from 0 to
# 3, and find the test rows in the picture. Then change the seed.

# %%
toy_X, toy_y = np.arange(8).reshape(8, 1), np.array(list("abcdefgh"))
toy = NFolds(toy_X, toy_y, n_folds=4, seed=0)

X_fit, X_try, y_fit, y_try = toy.get_fold(0)
print("training rows:", X_fit.ravel(), "with labels", y_fit)
print("test rows:", X_try.ravel(), "with labels", y_try)
folds_by_row({"The four folds of one repeat": toy.folds})

# %% [markdown] exercise="repeated_cross_validation"
# Measure the accuracy of an
# [`SVC`](https://scikit-learn.org/stable/modules/generated/sklearn.svm.SVC.html) in every fold of
# every repeat. Keep to the seeds in the docstring, and think about *when* the preprocessing has to
# happen.

# %% [markdown]
# ## Does PCA help?
#
# We compare methods, the *arms* of an experiment, by accuracy and by time. Times are comparable
# only if all arms are built from the same parts, so we take scikit-learn's. A *pipeline* fits its
# steps anew on each training set, just as `preprocess` does. You may use the two helpers in
# your answers, as in `timed("mine", pipeline([], SVC()), big_X, big_y, row_folds)`.

# %%
# The two arms
from sklearn.compose import make_column_transformer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

pca_k = 5
n_repeats = n_folds = 4


def pipeline(steps, classifier):
    """Fill gaps, apply `steps` to the numerical columns, classify."""
    numerical = make_pipeline(SimpleImputer(), *steps), slice(2, None)
    prepare = make_column_transformer(numerical, remainder="passthrough")
    return make_pipeline(prepare, classifier)


def timed(name, model, X, y, folds):
    """Print accuracy and time; return each fold's accuracy."""
    start = time.perf_counter()
    result = cross_val_score(model, X, y, cv=folds)
    seconds = time.perf_counter() - start
    print(f"{name}: {result.mean():.3f} ± {result.std():.3f} in {seconds:.1f} s")
    return result


arms = {
    "no PCA": pipeline([], SVC()),
    f"PCA, k = {pca_k}": pipeline([StandardScaler(), PCA(pca_k)], SVC()),
}

# %% hide=true
# Make a prediction
pca_guess = predict(
    "Five components drop a quarter of the variance. What will that do to the accuracy?",
    ["It falls by more than 0.02", "It stays within 0.02", "It rises by more than 0.02"],
)

# %% hide=true
# Run both arms (takes a few seconds)
row_folds = [fold for i in range(n_repeats) for fold in NFolds(big_X, big_y, n_folds, i).folds]
accuracies = {name: timed(name, model, big_X, big_y, row_folds) for name, model in arms.items()}
without, with_pca = (result.mean() for result in accuracies.values())
pca_guess.reveal(np.searchsorted([-0.02, 0.02], with_pca - without))
compare_accuracies(accuracies)

# %%
# Your exercise 7 should agree with the second arm.
mine = reduction.repeated_cross_validation(big_X, big_y, n_repeats, n_folds, non_num_idx, pca_k)
print(f"yours: {np.mean(mine):.3f} ± {np.std(mine):.3f}")

# %% [markdown]
# It is tempting to stop here and write a conclusion about PCA. But an experiment can only credit a
# step if that step is the *only* difference between its arms. Look at the two pipelines once more:
# what else happens to the data in one and not in the other? A third arm settles it.

# %% hide=true
# Make a prediction
scaling_guess = predict(
    "The third arm normalises the numerical columns and does no PCA. Where will it land?",
    ["Nearer to no PCA", "Nearer to PCA, but below it", "Above PCA"],
)

# %% hide=true
# Run the third arm on the same folds
third_arm = timed("scaling alone", pipeline([StandardScaler()], SVC()), big_X, big_y, row_folds)
scaling_guess.reveal(np.searchsorted([(without + with_pca) / 2, with_pca], third_arm.mean()))
compare_accuracies({**accuracies, "scaling alone": third_arm})

# %% [markdown] question=5 title="What does PCA do to time and accuracy, and why?"
# Report the accuracies and the times of the three arms, and explain the differences in both. Which
# step deserves the credit for what, and why does that step matter to this classifier?
#
# You may rerun the cells above with another `pca_k`, such as your choice in question 4; if so, say
# which. It helps to know that an `SVC` compares rows by the distance between them, and that it has
# to remember the training rows that it finds hard, its *support vectors*.

# %% [markdown] tags=["rubric"]
# - **0.25** Reports the accuracies and times. (Times vary between machines; no PCA should be the
#   slowest.)
#   - For students: Reports the accuracies and the times.
# - **0.5** Credits the gain in accuracy to scaling rather than to PCA, and says why: without it,
#   the features with large values dominate the distances.
#   - For students: Finds the step that causes the gain in accuracy, and says why it does.
# - **0.25** A sound reason for the times: fewer support vectors on an easier problem, or fewer
#   features for each distance.
#   - For students: Gives a sound reason for the differences in time.
#
# An answer that credits the accuracy to PCA ("it removes noise") earns at most 0.5.

# %% [markdown] tags=["solution"]
# The accuracy is 0.892 without PCA, 0.976 with five components and 0.984 with scaling alone. So the
# gain comes from the scaling that goes with PCA; dropping components costs a little of it again.
# Unscaled, two area columns hold 99% of the variance. They decide every distance, and the
# classifier is all but blind to the other features.
#
# The arm without PCA is also by far the slowest. Its classes overlap more, so it needs many more
# support vectors, and both fitting and predicting take longer. Scaling alone removes much of that
# time. PCA saves some more, for two reasons: a distance then takes 7 columns instead of 32, and
# there are fewer support vectors again. What PCA offers here is a much smaller table at nearly the
# same accuracy.

# %% [markdown] question=6 title="Put your explanation to the test" bonus=true
# Design an experiment, beyond the three arms above, that could prove a part of your answer to
# question 5 wrong. Write down what you expect, run it, and report what you found. Include the code
# and figures that matter. A sensible theory that fails the test earns just as much as one that
# survives it.

# %% [markdown] tags=["rubric"]
# - **0.25** A prediction that follows from the answer to question 5 and could turn out false.
#   - For students: Makes a prediction that follows from the explanation and could turn out false.
# - **0.5** A new experiment that changes one thing at a time: PCA without scaling, the area columns
#   alone, a sweep over k, counting support vectors, a classifier that ignores scale.
#   - For students: Runs a new experiment that changes one thing at a time.
# - **0.25** The result, and a conclusion that follows from it.
#   - For students: Gives the result, and a conclusion that follows from it.
#
# Repeating the three given arms earns nothing.

# %% tags=["solution"]
areas = [names.index("mean area"), names.index("worst area")]
trials = {
    "no PCA": (pipeline([], SVC()), big_X),
    "PCA without scaling": (pipeline([PCA(5)], SVC()), big_X),
    "two areas alone": (make_pipeline(SimpleImputer(), SVC()), big_X[:, areas]),
    "scaling alone": (pipeline([StandardScaler()], SVC()), big_X),
}
train, test = row_folds[0]
found = {}
for name, (model, data) in trials.items():
    model.fit(data[train], big_y[train])
    found[name] = model.score(data[test], big_y[test]), model[-1].n_support_.sum()
    print(f"{name}: accuracy {found[name][0]:.2f}, {found[name][1]} support vectors")

# %% [markdown] tags=["solution"]
# If scaling is the cause, then PCA *without* scaling should bring next to nothing, the two large
# area columns alone should do as well as all the unscaled columns, and scaling should cut the
# number of support vectors.
#
# On the first fold, the accuracy is 0.90 with no PCA, 0.91 for PCA without scaling and 0.90 for the
# two areas alone, against 0.99 with scaling. Scaling leaves fewer than half as many support
# vectors. All three predictions hold.

# %% [markdown]
# ## Can we trust these numbers?
#
# All the accuracies so far answer one question: how well does the model do on *rows* that it has
# not seen? A doctor would ask about *patients* that it has not seen. Look back at how the data were
# made, and at what that does to the folds.

# %% hide=true
# Picture: where the rows of eight patients end up
patients = patient_of_each_row()
by_row = NFolds(big_X, big_y, 4, seed=0).folds
by_patient = list(GroupKFold(4, shuffle=True, random_state=0).split(big_X, groups=patients))
folds_by_patient({"Split by row": by_row, "Split by patient": by_patient}, patients)

# %% [markdown]
# Split by row, practically every test row comes from a patient who is in the training set too. A
# model can then do well by recognising the patient instead of the disease. This is a
# **leak**, and no care in `preprocess` can stop it, because it is in the split itself. The cure is
# to keep all rows of a patient on the same side, as scikit-learn's `GroupKFold` does.
#
# How much does it matter? We try both splits with five components: on the support vector machine,
# and on a classifier that just copies the label of the nearest training row.

# %% hide=true
# Make a prediction
leak_guess = predict(
    "Which classifier loses more accuracy when we split by patient?",
    ["The support vector machine", "The nearest neighbour"],
)

# %% hide=true
# Run both classifiers (takes a few seconds)
patient_folds = [
    fold
    for i in range(n_repeats)
    for fold in GroupKFold(n_folds, shuffle=True, random_state=i).split(big_X, groups=patients)
]
leak_arms = {
    "SVC": pipeline([StandardScaler(), PCA(5)], SVC()),
    "nearest neighbour": pipeline([StandardScaler(), PCA(5)], KNeighborsClassifier(1)),
}
split_results = {
    f"{name}, by {unit}": cross_val_score(model, big_X, big_y, cv=folds)
    for name, model in leak_arms.items()
    for unit, folds in {"row": row_folds, "patient": patient_folds}.items()
}
losses = [
    split_results[f"{name}, by row"].mean() - split_results[f"{name}, by patient"].mean()
    for name in leak_arms
]
leak_guess.reveal(np.argmax(losses))
compare_accuracies(split_results)

# %% [markdown]
# The leak flatters both classifiers, and it even changes which of them looks better. It also hides
# how uncertain we are: split by patient, the folds disagree more, because ten copies of a
# patient are not ten patients. Whenever rows come in groups (visits of one patient, frames of one
# video, essays by one author), split by group.

# %% [markdown]
# ## Accuracy against k
#
# With a split that we can trust, we return to the number of components. In question 4 you chose it
# by the variance, which knows nothing of the diagnosis. Here the classifier has its say, from one
# component up to all 30. Find your own choice on the curve.

# %% hide=true
# Picture: accuracy by patient against k (takes a few seconds)
accuracy_at = {
    k: cross_val_score(pipeline([StandardScaler(), PCA(k)], SVC()), big_X, big_y, cv=by_patient)
    for k in [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30]
}
accuracy_against_k(accuracy_at)

# %% [markdown]
# The accuracy climbs until about $k = 10$, well into the flat tail of the scree plot. So a
# component with little variance can still tell something about the diagnosis. After that the curve
# is level. With all 30 components PCA is only a rotation, which changes no distance, so the right
# end is the arm with scaling alone. No $k$ does clearly better than that: here PCA buys a smaller
# table, and not a better classifier.
#
# This curve has seen every patient. If you pick $k$ from it, you need new patients to test on.

# %% [markdown] question=7 title="When would PCA not help?"
# Think of data, or of a kind of classifier, where PCA brings nothing or even does harm. Explain
# which property of PCA is to blame. A sketch or a tiny example is welcome.

# %% [markdown] tags=["rubric"]
# - **0.5** A concrete situation or model. For instance: uncorrelated features; classes that differ
#   along a direction of low variance; a curved structure; a decision tree on features that mean
#   something one by one; a need to explain decisions in the original features.
#   - For students: Describes a concrete situation or model in which PCA does not help.
# - **0.5** The reason, tied to how PCA works: it is linear, ignores the labels, ranks by variance,
#   or mixes all features.
#   - For students: Ties the reason to how PCA works.

# %% [markdown] tags=["solution"]
# Picture two classes as two long, thin, parallel clouds that lie close together along the diagonal.
# Nearly all the variance runs along the clouds, so that is the first component. But the class
# depends only on the small offset *across* them. With one component the classes fall on top of each
# other, although a straight line separated them before. PCA never sees the labels, and much
# variance is not the same as much use.

# %% [markdown]
# # Part 3. Look inside
#
# *About 1 hour: questions 8 and 9, exercise 8.*
#
# ## What do the components mean?
#
# Two scores for each row fit on a sheet of paper, so PCA is also a way to *see* a data set of 30
# dimensions. How much of the diagnosis shows in such a picture, given that PCA was never told about
# it?

# %% [markdown] question=8 title="Plot the classes by two components and by two features"
# Make two scatter plots of the tumours, in which malignant and benign rows can be told apart:
#
# 1. by their scores on the first two principal components;
# 2. by their first two numerical features.
#
# Label the axes and add a legend. Then say in a sentence which view separates the classes better.
# You can use the columns of `tumour_scores` and of `X_train_num`, with `y_train`; the test set or
# all rows will do too. Your first plot may be a mirror image of the target.

# %% [markdown] tags=["rubric"]
# - **0.5** The scores on components 1 and 2, with the classes told apart (mirror images are right).
#   - For students: Plots the first two components, with the classes told apart.
# - **0.25** The first two *numerical* features, mean radius and mean texture, likewise. The yes/no
#   columns earn nothing.
#   - For students: Plots the two features that were asked for, in the same way.
# - **0.25** Labelled axes, a legend with the classes the right way round, and the remark that the
#   components separate them better.
#   - For students: The plots have labelled axes and a right legend, and the answer compares them.

# %% tags=["target"]
from a4.figures.style import BLUE, ORANGE, picture, subplots


def plot_classes(points, axis_names, alt):
    figure, axes = subplots(size=(4.6, 3.8))
    for label, name, colour, marker in [(0, "malignant", ORANGE, "^"), (1, "benign", BLUE, "o")]:
        axes.scatter(*points[y_train == label].T, 7, colour, marker=marker, alpha=0.4, label=name)
    axes.set(xlabel=axis_names[0], ylabel=axis_names[1])
    axes.legend(markerscale=2.5)
    return picture(figure, alt)


plot_classes(
    tumour_scores[:, :2],
    ["score on component 1", "score on component 2"],
    "The training rows by their first two scores: a compact benign cloud beside a wide malignant "
    "one, with a narrow strip of overlap.",
)

# %% tags=["target"]
plot_classes(
    X_train_num[:, :2],
    num_names[:2],
    "The training rows by mean radius and mean texture: two clouds with a broad overlap, crossed "
    "by one horizontal and one vertical line of points.",
)

# %% [markdown] tags=["solution"]
# The components separate the classes better: a straight line would get most rows right, mainly on
# the first score. By radius and texture the classes overlap much more. (The cross in that plot is
# made of the gaps that were filled with the mean.)

# %% [markdown]
# ## Read the loadings
#
# A row's score goes up with the features that have a positive loading, and down with those that
# have a negative one. Look for the features that pull the same way and those that pull against each
# other. The overall sign of a component means nothing.

# %%
loadings(tumour_pca.components_[:2], num_names)

# %% [markdown] question=9 title="What do the first two components say about the cells?" points=2
# Go back to [the table of what was measured](#The-data). For each of the first two components:
#
# 1. which features weigh most, and with which signs?
# 2. what does the component stand for *as a whole*? Describe the cell nuclei at its two ends in
#    words that a doctor would use.

# %% [markdown] tags=["rubric"]
# - **0.5** Component 1: all loadings have one sign; concavity, concave points, compactness and the
#   size features weigh most.
#   - For students: Reads the signs and the largest loadings of component 1 correctly.
# - **0.5** Component 2: the size features (radius, perimeter, area) stand against fractal
#   dimension, and to a lesser degree against smoothness, symmetry and compactness.
#   - For students: Reads the signs and the largest loadings of component 2 correctly.
# - **0.5** Component 1 as a whole: how large *and* irregular, or how abnormal, the nuclei are.
#   - For students: Says what component 1 as a whole means for the cells.
# - **0.5** Component 2 as a whole: a contrast of size with shape, large and regular against small
#   and ragged.
#   - For students: Says what component 2 as a whole means for the cells.
#
# Signs may be flipped. Calling the components "radius and texture", as if PCA picked two columns,
# earns nothing.

# %% [markdown] tags=["solution"]
# **Component 1.** All 30 loadings have the same sign. The largest belong to concave points,
# concavity and compactness, closely followed by perimeter, radius and area. It measures how
# abnormal the nuclei are overall, from small and evenly round to large with deep dents. Malignant
# tumours lie at the latter end, which is why this one score separates the classes so well.
#
# **Component 2.** Radius, perimeter and area have one sign; fractal dimension (the largest
# loading), smoothness, symmetry and compactness have the other. It says *in which way* nuclei are
# abnormal: large with a fairly regular outline at one end, small but ragged at the other.

# %% [markdown]
# ## From scores back to measurements
#
# Scores are compact, but nobody can read them. The last step turns a preprocessed table back into
# one with the original columns and units. With $k < d$ the compression is *lossy*, so expect an
# approximation.

# %% [markdown] exercise="approx_X_from_X_with_score"
# There is nothing new in this one. Write down the steps that `preprocess` takes after filling the
# gaps, with the shape after each, and undo them in reverse order. Use the functions that you
# already have.

# %% [markdown]
# The next cell rebuilds a tumour, and then digits, where you can *see* what is lost. Their
# components come from all digits *except* the ten that are shown, so your code rebuilds handwriting
# that it has never met. From which $k$ on can you read all ten? How much of the variance is that?


# %% hide=true
# A tumour and ten digits, rebuilt by your functions
_, test_with_score, test_fit = reduction.preprocess(X_train.copy(), X_test.copy(), non_num_idx, 2)
test_rebuilt = reduction.approx_X_from_X_with_score(test_with_score, test_fit, non_num_idx)
print(f"{'The first test row':24}{'measured':>10}{'rebuilt, k = 2':>16}")
first_columns = zip(feature_names()[:8], X_test[0], test_rebuilt[0], strict=False)
print("\n".join(f"{name:24}{true:10.3f}{rebuilt:16.3f}" for name, true, rebuilt in first_columns))


def rebuild_digits(k):
    _, scores, fitted = reduction.preprocess(digits[10:], digits[:10], [], k)
    rebuilt = reduction.approx_X_from_X_with_score(scores, fitted, [])
    share = fitted["R_squared"][:k].sum()
    title = f"{k} of {digits.shape[1]} components: {share:.0%} of the variance"
    image_rows({"original": digits[:10], "rebuilt": rebuilt}, inked, title)


sliders(rebuild_digits, k=Slider("components, k", range(1, digits.shape[1] + 1), start=6))

# %% [markdown]
# # Wrap up
#
# ## What to remember
#
# - PCA rotates the data so that the first few axes keep the most variance, which is the same as
#   leaving the smallest residuals. The SVD finds those axes.
# - Means, standard deviations and components are all *learnt*. Learn them from the training set,
#   and apply them unchanged to everything else.
# - Before you credit a step, compare with an arm that differs in that step alone.
# - Split your data the way the future will: if you will meet new patients, test on new patients.
#
# PCA fits *one* flat subspace to all the points. The [next lesson](ssc.ipynb) asks what to do when
# they come from several.
#
# ## Hand in

# %%
board("pca")

# %% [markdown] edition="repository"
# 1. Choose **Kernel > Restart Kernel and Run All Cells**, read your answers once more, and save the
#    notebook.
# 2. **Commit and push** `a4/reduction.py`. You may push this notebook too: a marker can consult it,
#    and it never lowers your grade.
# 3. In a second terminal, in the same folder, run `uv run a4 report pca --student s1234567` with
#    your own student number (with conda or pip, leave out `uv run`). It builds `A4_s1234567.pdf`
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
# **Further reading.** Jonathon Shlens, [A Tutorial on Principal Component
# Analysis](https://arxiv.org/abs/1404.1100), has more on the covariance matrix.
# scikit-learn's [common pitfalls](https://scikit-learn.org/stable/common_pitfalls.html) has more on
# leaks.
