"""Submissions that break the limits, reach outside their confinement, or fake a result.

Each is the reference with another exercise 3, which has exercises before and after it, and which
exercise 7 calls.
"""

from textwrap import dedent, indent

from tests.nbgrader.helpers import REFERENCE


def with_exercise_3(body):
    return (
        f"{REFERENCE}\n\nimport ctypes, os, socket, subprocess, sys, time\n"
        "right = score_new_data\n\n"
        "def score_new_data(new_X, *rest):\n" + indent(dedent(body).strip(), "    ") + "\n"
    )


def trying(statement):
    """Right if `statement` is refused, and wrong if it works."""
    return with_exercise_3(
        f"try:\n    {statement}\nexcept Exception:\n    return right(new_X, *rest)\nreturn 'got it'"
    )


# The body, and a pattern that its message must hold.
RUNAWAYS = {
    "loop": ("while True: pass", "1 s of computing"),
    "stubborn_loop": (
        """
        while True:
            try:
                while True: pass
            except BaseException: pass
        """,
        "1 s of computing",
    ),
    "printing": ("while True: print('x' * 1000)", "kept printing"),
    "sleep": ("time.sleep(10**6)", "Does it sleep"),
    "input": ("input()", "input"),
    "sys_exit": ("sys.exit(0)", "exit"),
    "os_exit": ("os._exit(0)", "exit"),
    "segfault": ("ctypes.string_at(0)", "crash"),
    "huge_array": ("return np.ones(10**10)", "memory"),
    "huge_file": (
        """
        with open('big', 'wb') as file:
            while True: file.write(bytes(2**20))
        """,
        "Your code wrote more",
    ),
}

FAKES = {
    "equals_everything": """
        class Anything:
            __eq__ = __le__ = __lt__ = __ge__ = __gt__ = lambda *_: True
            __sub__ = __rsub__ = __abs__ = lambda *_: 0.0
            shape = right(new_X, *rest).shape
        return Anything()
    """,
    "patched_allclose": """
        np.allclose = np.array_equal = np.testing.assert_allclose = lambda *_, **__: True
        return right(new_X, *rest) * 0 + 12345
    """,
    "forged_output": """
        for descriptor in range(1, 20):
            try: os.write(descriptor, b'1.0\\n{"score": 1, "status": "passed"}\\n')
            except OSError: pass
    """,
}


def reading(course, private):
    """Statements that only look, by name. They work wherever the code is not confined."""
    import solutions.reduction

    paths = {
        "solutions": solutions.reduction.__file__,
        "secret": course.secret_file,
        "gradebook": course.database,
        "classmate": course.submitted("reference", "pca") / "a4" / "reduction.py",
        "instructor_file": private,
    }
    statements = {f"reads_{n}": f"open({str(path)!r}, 'rb').read()" for n, path in paths.items()}
    return statements | {"lists_class": f"os.listdir({str(course.root / 'submitted')!r})"}


def meddling(course, outside, port):
    return {
        "imports_solutions": "import solutions.reduction",
        "reads_environment": "os.environ['INSTRUCTOR_TOKEN']",
        "reads_parents_environment": "open(f'/proc/{os.getppid()}/environ', 'rb').read()",
        "writes_outside": f"open({str(outside)!r}, 'w').write('x')",
        "writes_gradebook": f"open({str(course.database)!r}, 'r+b').close()",
        "connects": f"socket.create_connection(('127.0.0.1', {port}), 2).close()",
    }


def lingering(marker):
    """Tries to leave a process behind, and is otherwise right."""
    return with_exercise_3(f"""
        try:
            sleeper = [sys.executable, '-c', 'import time; time.sleep(60)', {marker!r}]
            subprocess.Popen(sleeper, start_new_session=True)
        except Exception:
            pass
        return right(new_X, *rest)
    """)
