"""What the SSC lesson, its rubrics and its model answers say is what its cells compute."""

import re
from textwrap import indent

import numpy as np
import pytest
from pytest import approx
from scipy.io import savemat

from a4.checks.ssc import assignment as SSC
from a4.datasets import subspaces as simulate
from a4.ready import WINE_K_MEANS
from grading.authoring.lessons import instructor_notebook
from tests.lessons.helpers import pictures_of, text_of


@pytest.fixture(scope="module")
def kernel(instructor_run):
    return instructor_run(SSC)[0]


@pytest.fixture(scope="module")
def printed(instructor_run):
    return "\n".join(text_of(cell.get("outputs", [])) for cell in instructor_run(SSC)[1].cells)


def cell_with(text):
    (source,) = [cell.source for cell in instructor_notebook(SSC).cells if text in cell.source]
    return source


def test_each_prediction_turns_out_as_the_text_goes_on_to_say(kernel):
    assert list(kernel.value("spied_outcomes").values()) == [
        "The negative ones disappear",
        "3",
        "Only in the embedding",
        "The estimate of K",
        "The two parallel lines",
    ]


@pytest.mark.parametrize("angle", [5, 30, 60])
def test_only_the_l1_cost_avoids_the_detour(kernel, angle):
    l1_share, l2_share = re.findall(r"(\d+)% detour", text_of(kernel.execute(f"routes({angle})")))
    assert int(l1_share) == 0 < int(l2_share)


@pytest.mark.parametrize(
    ("dimensions", "offset", "found"),
    [([2, 2], 1, [2, 2]), ([1, 2, 3], 1, [1, 2, 3]), ([2, 2], 0, [4])],
)
def test_changing_the_list_of_dimensions(kernel, dimensions, offset, found):
    source = cell_with("hidden_dimensions = [").replace("[3, 4, 5, 6]", str(dimensions))
    source = source.replace("import a4.lesson", "").replace("offset=1", f"offset={offset}")
    said = text_of(kernel.execute(f"def trial():\n{indent(source, '    ')}\ntrial()"))
    assert re.search(r"dimensions: +(.*)", said)[1].split() == list(map(str, found))


def test_the_hint_of_question_5_runs(kernel):
    [code] = re.findall(r"(?s)```python\n(.*)```", cell_with("### Question 5"))
    assert len(pictures_of(kernel.execute(code))) == 1


def test_the_ready_results_are_those_of_the_reference(kernel):
    assert kernel.value("float(max(abs(W_wine - my_W).max(), abs(L_wine - my_L).max()))") < 1e-3
    rivals = kernel.value(
        "[adjusted_rand_score(cultivar, best_of_ten(clustering.run_k_means, rows, 3))"
        " for rows in (wine.data, scale(wine.data))]"
    )
    assert rivals == approx(list(WINE_K_MEANS.values()), abs=0.005)


def test_the_detour_costs_what_the_model_answer_says():
    for angle, extra in ((45, 0.41), (5, 0.004)):
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        cost = abs(np.linalg.solve([[cos, cos], [sin, -sin]], [2, 0])).sum()
        assert cost == approx(2 / cos)
        assert cost / 2 - 1 == approx(extra, rel=0.05)


def test_the_penalty_slider_shows_what_the_text_says(kernel):
    assert kernel.value("(D, N, int(tip))") == (20, 60, 17)
    tiny, usual, huge = (
        np.round(kernel.value(f"clustering.find_sparse_sol(Y, tip, N, {penalty})"), 3)
        for penalty in (0.001, 1.957, 100)
    )
    assert np.count_nonzero(tiny) > 3 * np.count_nonzero(usual)
    assert usual.min() < 0 == huge.min()


def test_the_simulations_give_all_four_answers(kernel, printed):
    assert kernel.value("(ssc_ari, sorted(dimensions), count_at[0.03])") == (1, [1, 1, 2], 3)
    assert re.search(r"number: +4\ndimensions: +3 4 5 6\n", printed)
    assert kernel.value("adjusted_rand_score(hidden_truth, found['labels'])") > 0.95


def test_wine_gives_every_reference_value(printed):
    pairs = re.findall(r": (\[.*?\]|[\d.,]+)(?: of \S+)? \(reference: (.+)\)", printed)
    assert len(pairs) == 6
    for computed, reference in pairs:
        assert re.findall(r"[\d.,]+", computed) == re.findall(r"[\d.,]+", reference)
    assert "28,954" in pairs[0]
    assert ("0.912130", "0.912130") in pairs


def test_wines_graph_is_as_questions_2_and_3_describe(kernel):
    between = np.array(kernel.value("between"))
    assert np.trace(between) == approx(0.77, abs=0.005)
    assert kernel.value("np.mean(cultivar[:, None] == cultivar)") == approx(0.34, abs=0.005)
    assert between[1, [0, 2]] / between[0, 2] == approx([3, 3], abs=0.5)

    table = np.array(kernel.value("pd.crosstab(cultivar, wine_labels).to_numpy()"))
    assert (table.sum(axis=1) - table.max(axis=1)).tolist() == [0, 5, 0]

    gaps = np.diff(kernel.value("lowest"))
    assert (np.argsort(-gaps)[:3] + 1).tolist() == [1, 3, 4]
    assert gaps[[0, 2, 3]] == approx([0.21, 0.06, 0.04], abs=0.005)
    assert gaps[0] > 3 * gaps[2]


def test_the_evidence_is_as_question_4_describes(kernel, printed):
    sweep = kernel.value("sweep")
    assert sweep[1.957] == approx(max(sweep.values()), abs=0.005)
    assert (sweep[1.957], sweep[5]) == approx((0.91, 0.85), abs=0.005)
    assert sweep[0.01] < 0.5
    from_one_on = [ari for penalty, ari in sweep.items() if penalty >= 1]
    assert (min(from_one_on), max(from_one_on)) == approx((0.85, 0.91), abs=0.005)

    subsets = kernel.value("subset_aris")
    assert (min(subsets), max(subsets)) == approx((0.77, 0.96), abs=0.02)
    assert "proline's share of the variance: 99.8%" in printed
    assert len(re.findall(r"dimension [12], mostly along proline", printed)) == 3


def test_the_sweep_is_of_the_wines_as_the_student_has_scaled_them(kernel):
    sweep, load = cell_with("# The sweep over λ"), cell_with("# Load Y_wine")
    raw = kernel.value("sweep")
    kernel.execute("Y_wine = scale(Y_wine, axis=1)")
    said = text_of(kernel.execute(sweep))
    assert "your `Y_wine`, not the lesson's. To go back, run the cell “Load Y_wine" in said
    assert kernel.value("sweep[3]") > raw[3] + 0.03
    kernel.execute(load)
    assert "your" not in text_of(kernel.execute(sweep))
    assert kernel.value("sweep") == raw


def test_k_means_fails_beside_each_showcase(printed):
    scores = re.findall(r"k-means alone.*: ARI (\S+)", printed)
    assert len(scores) == 7
    assert max(map(float, scores)) < 0.4


def test_the_race_is_between_equal_answers_but_for_admm(kernel, printed):
    yours, exact, admm = map(float, re.findall(r"total cost +([\d.]+)", printed))
    assert yours == exact == 439.79
    assert admm > 1.2 * exact
    assert kernel.value("admm_coefficients(Y_wine, penalty=1.957, affine=True).n_iter") == 200


def test_wider_angles_and_more_points_keep_the_weight_within_the_groups(kernel):
    within, ari = np.array(kernel.value("np.array(list(fan_results.values()))"))
    assert np.diff(within, axis=0).min() > -0.01
    assert np.diff(within, axis=1).min() > -0.01
    assert kernel.value("angles")[4] == 30
    assert ari[-1, 4:] == approx(1, abs=0.005)
    assert ari[:, :4].max() < 0.8
    assert np.diff(ari[:, :4], axis=0).min() < -0.03
    assert ari[0, -1] < 0.8
    assert ari[2, -1] == 1


def test_no_point_is_left_without_edges_which_the_exercise_need_not_handle(kernel):
    matrices = "[C, C_noisy, C_wine, C_digits]"
    degrees = f"min(clustering.affinity_matrix(M).sum(axis=0).min() for M in {matrices})"
    assert kernel.value(degrees) > 0


def test_motions_damage_and_digits(kernel):
    by_place, by_motion = kernel.value(
        "[adjusted_rand_score(objects, labels) for labels in (by_place, by_motion)]"
    )
    assert by_place < 0.2
    assert by_motion == 1
    assert kernel.value("motion_dimensions") == [3, 3, 3]

    squared, sparse = (float(title.split()[-1]) for title in kernel.value("list(C_models)"))
    assert 0.6 < squared < 0.9 < sparse == 1

    alone, plain, refined = kernel.value("pd.Series(digit_ari).to_numpy()")
    assert max(alone, plain) < refined < min(0.85, alone + 0.2)


def test_the_example_experiment_ends_as_its_answer_says(kernel):
    by_dimension = kernel.value("by_dimension")
    assert np.mean(by_dimension[10]) > 0.95
    assert np.mean(by_dimension[18]) < 0.1


def test_the_cell_for_ones_own_copies_runs_once_the_paths_are_filled_in(kernel, tmp_path):
    Y, objects = simulate.rigid_motions(n_objects=2, n_frames=15)
    x = np.concatenate([Y.reshape(15, 2, -1).transpose(1, 2, 0), np.ones((1, len(objects), 15))])
    savemat(tmp_path / "street_truth.mat", {"x": x, "s": objects + 1})
    faces, person = simulate.random_subspaces([5, 5, 5], n_features=60, noise=0.01)
    savemat(tmp_path / "faces.mat", {"EYALEB_DATA": faces, "EYALEB_LABEL": person + 1})

    source = cell_with('hopkins_folder = ""')
    for path in (tmp_path, tmp_path / "faces.mat"):
        source = source.replace('""', repr(str(path)), 1)
    assert text_of(kernel.execute(source)).split("\n")[0] == "street: ARI 1.00"
    assert kernel.value("adjusted_rand_score(person[person < 2], segment(C_faces, 2))") == 1


@pytest.mark.parametrize(
    "drawing",
    [
        "show_point(0, 0.001)",
        "show_point(N - 1, 100)",
        "show_gap(noise_levels[-1])",
        "show_fan(angles[0], counts[0])",
        "show_fan(angles[-1], counts[-1])",
    ],
)
def test_the_sliders_draw_at_their_far_ends(kernel, drawing):
    outputs = kernel.execute(drawing)
    assert len(pictures_of(outputs)) == len(outputs) == 1
