"""What the PCA lesson says, held against what its instructor's version computes."""

import re

import pytest

from a4.checks.pca import assignment as PCA
from grading.authoring.lessons import instructor_notebook
from tests.lessons.helpers import text_of

# Each phrase must stand in the lesson once the kernel has filled in its braces.
NUMBERS = [
    "{len(samples)} real tumours",
    "their correlation is {np.corrcoef(X.T)[0, 1]:.3f}",
    "holds {R_squared[0]:.1%} of the variance",
    "a point with {inked.size} coordinates",
    "which leaves {inked.sum()} features",
    "How many of the {len(digits_fit['R_squared'])} components",
    "describe {len(set(patients))} patients",
    "That makes {len(num_names)} numerical features",
    "agrees with the diagnosis {round(np.mean(big_X[:, :2].T == big_y), 1):.0%} of the time",
    "two components explain {share_of_two['means in the gaps']:.1%} with the means",
    "{share_of_two['predictions in the gaps']:.1%} with the predictions",
    "it gives {share_of_two['outliers clipped']:.1%}",
    "negative in {(X_train_num < 0).any(axis=0).sum()} columns",
    "is {total[2]:.0%} at k = 2, {total[5]:.0%} at 5, {total[7]:.0%} at 7",
    "{total[14]:.0%} at 14 and {total[21]:.0%} at 21",
    "six, which explain {total[6]:.0%} of the variance",
    "Reaching 95% would take {np.argmax(total >= 0.95)} components",
    "{without:.3f} without PCA, {with_pca:.3f} with five components",
    "{third_arm.mean():.3f} with scaling alone",
    "two area columns hold {variances[areas].sum() / variances.sum():.0%}",
    "takes {len(non_num_idx) + 5} columns instead of {big_X.shape[1]}",
    "{found['no PCA'][0]:.2f} with no PCA, {found['PCA without scaling'][0]:.2f} for PCA without",
    "{found['two areas alone'][0]:.2f} for the two areas alone",
    "against {found['scaling alone'][0]:.2f} with scaling",
]

CLAIMS = {
    "ten copies of each row": "set(np.bincount(patients)) == {10}",
    "a tenth of the measurements": "round(np.isnan(big_X[:, 2:]).mean(), 3) == 0.1",
    "practically every test row": (
        "np.isin(patients[by_row[0][1]], patients[by_row[0][0]]).mean() > 0.99"
    ),
    "Five components drop a quarter": "abs(total[5] - 0.75) < 0.02",
    "the seventh does not": "np.sum(pca_dict['R_squared'] > 1 / 30) == 6",
    "fewer than half as many support vectors": "found['scaling alone'][1] < found['no PCA'][1] / 2",
    "The leak flatters both": "min(losses) > 0.005",
    "changes which of them looks better": "mean[0] < mean[2] and mean[1] > mean[3]",
    "the folds disagree more": "spread[1] > 2 * spread[0] and spread[3] > 2 * spread[2]",
    "climbs until about $k = 10$": (
        "all(np.diff([accuracy_at[k].mean() for k in (2, 4, 6, 8, 10)]) > 0.002)"
    ),
    "No $k$ does clearly better": (
        "max(map(np.mean, accuracy_at.values())) < accuracy_at[30].mean() + 0.005"
    ),
    "All 30 loadings have the same sign": "abs(np.sign(first).sum()) == 30",
    "The largest belong to concave points, concavity and compactness": (
        "{num_names[i].split(' ', 1)[1] for i in np.argsort(-abs(first))[:4]}"
        " == {'concave points', 'concavity', 'compactness'}"
    ),
    "Radius, perimeter and area have one sign": "len(signs('radius|perimeter|area')) == 1",
    "symmetry and compactness have the other": (
        "signs('fractal|smooth|symmetry|compact') == {-s for s in signs('radius')}"
    ),
    "fractal dimension (the largest loading)": "'fractal' in num_names[np.argmax(abs(second))]",
    "The components separate the classes better": (
        "by_a_line(pca_dict['score']) > by_a_line(X_train_num[:, :2]) + 0.04"
    ),
}

SHORTHAND = """
import re
from sklearn.linear_model import LogisticRegression

total = np.cumsum([0, *pca_dict["R_squared"]])
variances = X_train_filled.var(axis=0)
first, second = tumour_pca.components_[:2]
mean, spread = ([f(v) for v in split_results.values()] for f in (np.mean, np.std))
signs = lambda words: {np.sign(w) for w, name in zip(second, num_names) if re.search(words, name)}
by_a_line = lambda points: LogisticRegression().fit(points, y_train).score(points, y_train)
"""


@pytest.fixture(scope="module")
def kernel(instructor_run):
    kernel, _ = instructor_run(PCA)
    kernel.execute(SHORTHAND)
    return kernel


@pytest.fixture(scope="module")
def lesson():
    return " ".join(" ".join(cell.source for cell in instructor_notebook(PCA).cells).split())


@pytest.mark.parametrize("phrase", NUMBERS)
def test_a_number_is_the_computed_one(kernel, lesson, phrase):
    assert kernel.value(f'f"{phrase}"') in lesson


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_claim_holds(kernel, lesson, claim):
    assert claim in lesson
    assert kernel.value(CLAIMS[claim]) is True


def test_no_measured_number_escapes_these_tests(kernel):
    text = " ".join(c.source for c in instructor_notebook(PCA).cells if c.cell_type == "markdown")
    tested = " ".join(kernel.value(f'f"{phrase}"') for phrase in NUMBERS)
    measured = r"\d+\.\d+%?|\d+%"
    words = re.sub(r"\(http\S+", "", text)
    marks = {"0.25", "0.5"}
    assert set(re.findall(measured, words)) <= {*re.findall(measured, tested), *marks}


def test_the_pipeline_does_what_the_students_own_function_does(kernel):
    ours = kernel.value("mine.ravel()")
    assert kernel.value("split_results['SVC, by row']") == pytest.approx(ours, abs=1e-3)


def test_a_students_experiment_runs_on_the_data_that_they_pass(kernel):
    said = text_of(kernel.execute("timed('few', arms['no PCA'], big_X[:, :4], big_y, by_row);"))
    assert abs(float(said.split()[1]) - kernel.value("without")) > 0.01


def test_no_cell_of_the_lesson_takes_the_k_of_question_4(kernel):
    assert "k" not in kernel.value("dir()")


def test_each_prediction_turns_out_as_the_text_assumes(kernel):
    assert list(kernel.value("spied_outcomes").values()) == [
        "As small as they get",
        "3 to 8",
        "It rises by more than 0.02",
        "Above PCA",
        "The nearest neighbour",
    ]


def test_the_best_direction_keeps_most_and_loses_least(kernel):
    alt = text_of(kernel.execute("projection(samples_norm, 45, pair)"))
    kept, lost = kernel.value("2 * reduction.pca(samples, 1)['R_squared']")
    assert f"along the line is {kept:.2f} and the mean squared residual {lost:.2f}" in alt
    assert "peaks at 45 degrees; the residual is lowest at 45 degrees" in alt
