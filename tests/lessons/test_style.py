import base64
import io

import pytest
from PIL import Image

from a4.figures import style
from a4.figures.style import picture, subplots


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr(style, "display", lambda bundle, raw: bundles.append(bundle))
    return bundles


def labelled():
    figure, axes = subplots(size=(2, 2))
    axes.set(xlabel="x", ylabel="y")
    return figure


def test_alt_text_stays_text_and_travels_in_the_file(shown):
    alt = 'Points with "x" < 1 & y > 2'
    picture(labelled(), alt)
    [data] = shown
    png = io.BytesIO(base64.b64decode(data["image/png"]))
    assert 'alt="Points with &quot;x&quot; &lt; 1 &amp; y &gt; 2"' in data["text/html"]
    assert data["text/plain"] == Image.open(png).info["Description"] == alt


def test_a_picture_without_alt_text_is_refused():
    with pytest.raises(ValueError, match="alt text"):
        picture(labelled(), " ")


def test_an_axis_with_ticks_needs_a_label_unless_it_shares_one(shown):
    figure, (left, right) = subplots(1, 2, size=(3, 2), sharey=True)
    left.set(xlabel="x", ylabel="y")
    with pytest.raises(ValueError, match="x axis"):
        picture(figure, "Two panes")
    right.set_xticks([])
    picture(figure, "Two panes")
    assert len(shown) == 1
