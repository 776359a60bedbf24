import numpy as np
import pytest
from scipy.io import savemat

from a4.datasets.published import load_hopkins, load_yale
from a4kit.errors import A4Error


def test_a_hopkins_point_is_x_and_y_frame_by_frame(tmp_path):
    x = np.array([[[1, 3], [5, 7]], [[2, 4], [6, 8]], [[1, 1], [1, 1]]])
    (tmp_path / "cars").mkdir()
    savemat(tmp_path / "cars/cars_truth.mat", {"x": x, "s": [[2], [1]], "width": 640})
    (tmp_path / "cars/._cars_truth.mat").write_bytes(b"left by macOS")
    ((name, (Y, labels)),) = load_hopkins(tmp_path).items()
    assert (name, Y.T.tolist(), labels.tolist()) == ("cars", [[1, 2, 3, 4], [5, 6, 7, 8]], [1, 0])


def test_yale_pixels_become_floats(tmp_path):
    pixels = np.array([[255, 0, 9]], np.uint8)
    savemat(tmp_path / "faces.mat", {"EYALEB_DATA": pixels, "EYALEB_LABEL": [1, 1, 2]})
    Y, labels = load_yale(str(tmp_path / "faces.mat"))
    assert ((Y + Y).tolist(), labels.tolist()) == ([[510, 0, 18]], [0, 0, 1])


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"x": np.ones((3, 4, 2))}, "no variable 's'"),
        ({"x": np.ones((4, 2)), "s": [1, 1]}, "3 x points x frames"),
        ({"x": np.ones((3, 4, 2)), "s": [1, 1]}, "2 labels"),
        ({"x": "text", "s": [1]}, "file of numbers"),
    ],
)
def test_a_wrong_sequence_names_its_fault(tmp_path, variables, cause):
    savemat(tmp_path / "a_truth.mat", variables)
    with pytest.raises(A4Error, match=cause):
        load_hopkins(tmp_path)


def test_absent_or_damaged_files(tmp_path):
    with pytest.raises(A4Error, match="no Hopkins 155 sequence"):
        load_hopkins(tmp_path)
    with pytest.raises(A4Error, match="No such file"):
        load_yale(tmp_path / "faces.mat")
    (tmp_path / "faces.mat").write_text("<html>Please log in</html>")
    with pytest.raises(A4Error, match="MATLAB file"):
        load_yale(tmp_path / "faces.mat")
