"""Break the source in each way that mutants.toml lists, and see that a test notices.

`python -m tests.mutation.run [WORD ...]` runs all mutants, or those that hold one of the words.
It works in a temporary copy of the project, with kernels interpreted so that none is recompiled.
"""

import collections
import multiprocessing
import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[2]
SECONDS = 180  # a mutant that keeps the tests running for longer is killed by that
PRELOADED = ["pytest", "hypothesis", "pandas", "scipy.optimize", "sklearn.svm", "sklearn.datasets"]


class FirstFailure:
    """A pytest plugin that notes which test failed, and spends no time on shrinking its example."""

    name = None

    def pytest_configure(self):
        settings.register_profile("quick", settings.default, phases=["explicit", "generate"])
        settings.load_profile("quick")

    def pytest_collection_modifyitems(self, items):
        # By the test's own name, since -k would also match the folder of the kernels' tests.
        items[:] = [item for item in items if "compiled" not in item.name]

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.name = report.nodeid


def _test(copy, arguments, answer):
    os.chdir(copy)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.path.insert(0, str(copy))
    sys.dont_write_bytecode = True  # two mutants of one file can share a size and a second
    from mistakebound import jit

    assert Path(jit.__file__).is_relative_to(copy)
    failure = FirstFailure()
    jit.worthwhile = lambda *_, **__: False
    status = pytest.main(["-x", "--assert=plain", "--tb=no", *arguments], [failure])
    answer.send((status, failure.name))


def killer(copy, arguments):
    """The first test that fails in the copy, or None if all pass."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    heard, answer = context.Pipe(duplex=False)
    process = context.Process(target=_test, args=(copy, arguments, answer))
    process.start()
    answer.close()
    status, name = heard.recv() if heard.poll(SECONDS) else (1, "the time limit")
    process.kill()
    if status and not name:
        sys.exit(f"the tests could not run: pytest {' '.join(arguments)}")
    return name


def fate(copy, arguments, file, old, new, reason=None):
    """What becomes of one mutant, and the detail to print. A `reason` says why it is harmless."""
    path = copy / "mistakebound" / file
    source = path.read_text("utf-8") if path.exists() else ""
    if source.count(old) != 1:
        return "STALE", f"the text occurs {source.count(old)} times"
    path.write_text(source.replace(old, new), "utf-8")
    name = killer(copy, arguments)
    path.write_text(source, "utf-8")
    return ("killed", name) if name else ("excused", reason) if reason else ("SURVIVED", "")


def main(copy, words):
    for folder in "mistakebound", "tests":
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", copy)
    tally = collections.Counter()
    for group in tomllib.loads(
        Path(__file__).with_name("mutants.toml").read_text("utf-8")
    ).values():
        skipped = " or ".join(group.get("skip", []))
        arguments = [
            *(f"tests/{test}" for test in group["tests"]),
            "-k",
            skipped and f"not ({skipped})",
        ]
        chosen = [
            (file, *mutant)
            for file, mutants in group["mutants"].items()
            for mutant in mutants
            if not words or any(word in " ".join([file, *mutant[:2]]) for word in words)
        ]
        if chosen and (name := killer(copy, arguments)):
            sys.exit(f"with no mutant, the tests fail at {name}")
        for file, old, new, *reason in chosen:
            outcome, detail = fate(copy, arguments, file, old, new, *reason)
            tally[outcome] += 1
            print(f"{outcome:8} {file}: {old!r} -> {new!r}  {detail}", flush=True)
    print(dict(tally))
    return bool(tally["SURVIVED"] or tally["STALE"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder).resolve(), sys.argv[1:]))
