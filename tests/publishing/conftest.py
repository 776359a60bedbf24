from tests.marking.conftest import _autograded, api, course, download, marked

__all__ = ["_autograded", "api", "course", "download", "marked"]
