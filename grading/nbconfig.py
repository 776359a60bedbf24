"""What the nbgrader_config.py in every course folder calls."""

import traceback
from pathlib import Path

from traitlets.config import Config

from grading.nbgrader.config import configure_course


def configure(c: Config, config_file: str) -> None:
    try:
        configure_course(c, Path(config_file).resolve().parent)
    except Exception:
        # nbgrader would log the error and carry on with its defaults, which are not safe here.
        raise SystemExit(traceback.format_exc()) from None
