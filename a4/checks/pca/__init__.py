"""Assignment `pca`. Each other module in this folder holds the checks of one exercise."""

from a4.checks.libraries import FRAME_FOR_ARRAY, GAPS, MATPLOTLIB, PANDAS, SCIKIT_LEARN, SCIPY
from a4kit.assignment import Assignment, Question

assignment = Assignment(
    name="pca",
    number=1,
    title="Dimensionality reduction",
    module="reduction",
    stem="A4",
    questions=(
        Question(1, "Why does one component rebuild the small data set so well?"),
        Question(2, "Plot the points, their reconstructions and the component", plots=1),
        Question(3, "Which change to the features would let few components explain more?"),
        Question(4, "How many components would you keep, and why?"),
        Question(5, "What does PCA do to time and accuracy, and why?"),
        Question(6, "Put your explanation to the test", bonus=True),
        Question(7, "When would PCA not help?"),
        Question(8, "Plot the classes by two components and by two features", plots=2),
        Question(9, "What do the first two components say about the cells?", points=2),
    ),
    libraries=(SCIPY, SCIKIT_LEARN, PANDAS, MATPLOTLIB),
    files=(
        "a4/evaluation.py",
        "a4/datasets/tumours.py",
        *(f"a4/figures/{name}.py" for name in ("components", "geometry", "tables", "validation")),
    ),
    advice=(FRAME_FOR_ARRAY, GAPS),
)
