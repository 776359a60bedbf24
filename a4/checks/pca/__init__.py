"""Assignment `pca`. Each other module in this folder holds the checks of one exercise."""

from a4.checks.libraries import FRAME_FOR_ARRAY, GAPS, MATPLOTLIB, PANDAS, SCIKIT_LEARN, SCIPY
from a4kit.assignment import Assignment

assignment = Assignment(
    name="pca",
    number=1,
    title="Dimensionality reduction",
    module="reduction",
    stem="A4",
    libraries=(SCIPY, SCIKIT_LEARN, PANDAS, MATPLOTLIB),
    files=(
        "a4/evaluation.py",
        "a4/datasets/tumours.py",
        *(f"a4/figures/{name}.py" for name in ("components", "geometry", "tables", "validation")),
    ),
    advice=(FRAME_FOR_ARRAY, GAPS),
)
