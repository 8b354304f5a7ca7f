"""The disk cache is used when it is right, and never when it is stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import mistakebound

RUN = """
import mistakebound as mb
from mistakebound import jit
jit.worthwhile = lambda *_, **__: True
{}
print("mistakes", mb.run(mb.OriginPerceptron(), mb.Dataset([[1]], [1]), w0=[-9.5]).mistakes)
"""


def test_the_cache_outlives_a_process_but_not_an_edit_to_a_callee(tmp_path):
    package = tmp_path / "mistakebound"
    shutil.copytree(
        Path(mistakebound.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )

    def run(first=""):
        settings = os.environ | {
            "NUMBA_DEBUG_CACHE": "1",
            "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
        }
        command = [sys.executable, "-B", "-c", RUN.format(first)]
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True)

    first, second = run(), run("import mistakebound.sweeps.sweep")
    assert ("data saved" in first, "data saved" in second) == (True, False)
    assert first.endswith("mistakes 10\n") and second.endswith("mistakes 10\n")
    rows = package / "engine" / "rows.py"
    source = rows.read_text(encoding="utf-8")
    rows.write_text(source.replace("step * X[row, j]", "2 * step * X[row, j]"), encoding="utf-8")
    assert run().endswith("mistakes 5\n")
