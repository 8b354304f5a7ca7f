import json
import subprocess
import sys

import pytest

from mistakebound.cli import execute
from mistakebound.learners import catalogue

VOTES = ["--x", "(1,0,1,0) (0,1,1,1)", "--y", "1 0"]


def ran(capsys, *arguments):
    assert execute([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("options", "scores", "last"),
    [
        ("weighted-majority --beta 1/3", ["2", "0"], "1/9"),
        ("winnow --factor 3 --threshold 1/3", ["8/3", "2/3", "0"], "1/27"),
        ("pa --variant pa-i --order once", ["0", "0.5"], "-0.5"),
        ("multiclass --rate 1/3", [None, None], "-1/3"),
        ("kernel --kernel poly --gamma 1/3", ["0", "16/9"], "1"),
    ],
)
def test_step_tables_are_exact(options, scores, last, capsys):
    steps = ran(capsys, "run", *VOTES, "--learner", *options.split())["steps"]
    assert [step.get("score") for step in steps] == scores
    assert list(steps[-1].values())[-1] == last


def test_readouts(capsys):
    line = ["--x", "1 2 3", "--y", "1 0 1", "--learner", "origin", "--epochs", "1"]
    result = ran(capsys, "run", *line, "--averaged", "--voted", "--pocket")
    assert (result["averaged_w"], result["votes"], result["voted_errors"]) == (
        ["2/3"],
        [0, 1, 1, 1],
        1,
    )
    assert (result["pocket_w"], result["pocket_errors"]) == (["1"], 1)
    best = ran(capsys, "run", *VOTES, "--learner", "winnow", "--pocket")
    assert (best["pocket_w"], best["pocket_errors"]) == (["4", "0.5", "2", "0.5"], 0)


@pytest.mark.parametrize(
    ("kind", "learner", "bound"),
    [("classes", "multiclass", 200), ("disjunction", "winnow", 55), ("advice", "halving", 5)],
)
def test_generated_files_meet_their_theorems(kind, learner, bound, tmp_path, capsys):
    path = str(tmp_path / "data.csv")
    ran(capsys, "generate", "--kind", kind, "--out", path)
    verdict = ran(capsys, "run", path, "--learner", learner, "--bounds")["verdicts"][0]
    assert (verdict["bound"], verdict["outcome"]) == (pytest.approx(bound), "holds")
    assert execute(["generate", "--kind", kind, "--noise", "0.1"]) == 2


def test_a_typed_run_of_any_learner_imports_nothing_heavy():
    lines = [["run", *VOTES, "--learner", name] for name in catalogue()]
    lines = [line + ["--signed"] * ("margin-winnow" in line) for line in lines]
    script = (
        "import sys; from mistakebound.cli import execute\n"
        f"assert not any(map(execute, {lines!r}))\n"
        "assert not {'numba', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
