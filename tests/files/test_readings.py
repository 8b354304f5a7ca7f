"""One sensible reading is taken unasked. Two get a message, and its advice gives the right one."""

import io
import json
import re
import shlex
import zipfile
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from scipy.io import savemat
from scipy.sparse import csc_array

import mistakebound as mb
from mistakebound.cli import execute

SAMPLES = Path(__file__).parent / "samples"
pytestmark = pytest.mark.usefixtures("either_reader")


@pytest.fixture
def margin(capsys, monkeypatch):
    """Run `margin` on a sample: its JSON, or else its message."""
    monkeypatch.chdir(SAMPLES)

    def run(*words):
        status = execute(["margin", *words, "--json"])
        out, err = capsys.readouterr()
        assert status == (0 if out else 2)
        return json.loads(out) if out else err

    return run


def parsed(text, **options):
    return mb.read(io.StringIO(text), **options)


# A sample, the advice to follow from each message in turn, and the rows, features and γ.
RIGHT = [
    ("label_first.csv", ["--label 1"], 4, 2, 0.6321),
    ("label_first_outcome.csv", ["--label 1"], 8, 3, 0.4472),
    ("split_last.csv", ["--features 1-2"], 4, 2, 2.121),
    ("counting_id.csv", [], 4, 1, None),
    ("subject_id.csv", [], 7, 2, None),
    ("feature_named_row.csv", [], 4, 2, 1),
    ("feature_named_no.csv", [], 4, 2, 0.6782),
    ("hash_row.csv", [], 5, 1, None),
    ("numbered_header.csv", ["--header"], 4, 2, 1.354),
    ("numbered_header.csv", ["--skip 1"], 4, 2, 1.354),
    ("count_line_2d.txt", [], 6, 2, 4.786),
    ("count_line_4d.txt", [], 6, 4, 4.595),
    ("count_line_short.txt", [], 5, 2, 0.5587),
    ("precomputed.svm", ["--features 2-4"], 3, 3, None),
    ("three_classes.csv", ["--classes ash,birch"], 6, 2, 0.4402),
    ("missing_empty.csv", ["--drop-missing"], 4, 3, 13.94),
    ("missing_question.data --features 2-4", ["--drop-missing"], 5, 3, 0.5921),
    ("helper_columns.csv", ["--features 1-2"], 4, 2, 2.478),
    ("categorical.data", ["--label 4", "--one-hot"], 6, 6, 0.7071),
    ("split_x.dat --labels split_y.dat", [], 6, 2, 0.7445),
    ("points.mat", [], 6, 2, 0.7445),
    ("records.json", [], 6, 2, 0.7445),
    ("one_file.zip", [], 4, 4, 0.7071),
    ("sparse_train.txt", [], 4, 4, 0.7071),
]


@pytest.mark.parametrize(("sample", "advice", "rows", "features", "gamma"), RIGHT)
def test_following_the_advice_gives_the_right_result(margin, sample, advice, rows, features, gamma):
    words = sample.split()
    for step in advice:
        assert f"{step} " in margin(*words)
        words += step.split()
    found = margin(*words)
    assert (found["rows"], found["features"], found["separable"]) == (rows, features, bool(gamma))
    assert not gamma or found["margin"] == pytest.approx(gamma, rel=5e-4)


@pytest.mark.parametrize("sample", sorted({row[0] for row in RIGHT if row[1]}))
def test_no_advice_is_a_dead_end(margin, sample):
    def leads_on(words, depth):
        found = margin(*words)
        if isinstance(found, dict):
            return True
        ways = re.findall(r"--(?:label|features|skip|classes) \S+|--[\w-]+(?= \(in)", found)
        ways = [shlex.split(way) for way in ways if way != "--positive"]
        return depth < 3 and ways and all(leads_on(words + way, depth + 1) for way in ways)

    assert leads_on(sample.split(), 0)


@pytest.mark.parametrize("options", [[], ["--positive", "cat"], ["--learner", "multiclass"]])
def test_a_class_on_line_one_alone_is_never_made_a_point_unasked(margin, options):
    message = margin("numbered_header.csv", *options)
    assert "--header" in message and "--positive" not in message


def test_a_count_line_is_skipped_whatever_else_is_asked():
    for name, rows in ("count_line_2d.txt", 6), ("count_line_4d.txt", 6):
        assert mb.read(SAMPLES / name, positive=1).n == mb.read(SAMPLES / name, skip=1).n == rows


def test_a_column_of_ones_is_pointed_out(margin):
    assert "--learner origin" in mb.read(SAMPLES / "leading_ones.csv").origin
    bound = margin("leading_ones.csv", "--learner", "origin")["bound"]
    assert bound == pytest.approx(498.6, rel=5e-4)


def test_formulas_with_no_saved_value_are_refused(margin):
    assert "formula with no saved value" in margin("unsaved_formulas.xlsx")


@pytest.mark.parametrize("form", ["%.18e", "%.17g", "%.20f"])
def test_a_saved_array_gives_the_array_s_count(form):
    table = np.array([[-0.1, 0, -1], [0.4, 0.7, 1], [-0.8, 0.8, 1], [0.1, -0.3, -1]])
    np.savetxt(stream := io.StringIO(), table, form)
    for data in parsed(stream.getvalue()), mb.read(SAMPLES / "savetxt.txt"):
        assert data.fingerprint == mb.Dataset(table[:, :2], table[:, 2]).fingerprint
        assert mb.run(mb.OriginPerceptron(), data).mistakes == 10


def test_long_digits_that_no_float_has_mean_themselves():
    cells = ["0.10000000000000002", "0.30000000000000000001", "1152921504606846976"]
    assert parsed(f"{','.join(cells)},1").exact_X == [list(map(Fraction, cells))]


def lines(form, count=24):
    return "".join(
        form.format(k=k + 1, bit=k % 2, real=k * 7 % 11 + 0.5, y=k // 3 % 2) + "\n"
        for k in range(count)
    )


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("0,0,0\n0,1,0\n1,0,0\n1,1,1\n", "label in column 3"),
        ("rain,wind,stay\n0,0,0\n0,1,1\n1,0,1\n1,1,1\n", "label in column 3"),
        ("".join(f"{k >> 2} {k >> 1 & 1} {k & 1} {int(k > 4)}\n" for k in range(8)), "column 4"),
        ("-1,-1,1\n1,0,-1\n-1,10,1\n", "label in column 3"),
        ("x,y,colour\n0,0,red\n1,0,red\n0,1,blue\n", "label in column 3"),
        ("x1,x2,out\n" + lines("{bit},{real},{y}"), "label in column 3"),
        ("age,male,ill\n" + lines("{real},{bit},{y}"), "label in column 3"),
        ("male,age,y\n" + lines("{bit},{real},{y}"), "label in column 3"),
        ("acid,base,ill\n" + lines("{bit}{k},{real},{y}"), "features in columns 1-2"),
        ("class,age,label\n1,5,0\n2,7,1\n3,9,1\n", "label in column 3"),
        ("Sample #,x,c\n1,5,1\n2,7,0\n3,1,0\n", "row names in column 1"),
        ("userid,age,ill\n" + lines("{k},{real},{y}"), "row names in column 1"),
        ("colour,x,y\n#f00,1,1\n#0f0,2,1\n#00f,3,0\n", "row names in column 1"),
        ("x,z,y\n1,2,1\n#3,4,1\n5,6,0\n", "comment line 3"),
        ("#,x,y\n1,5,1\n2,4,0\n3,9,0\n", "row names in column 1"),
    ],
)
def test_one_reading_is_taken_unasked(text, role):
    assert role in parsed(text).origin


@pytest.mark.parametrize(
    ("text", "advice", "options", "shape"),
    [
        (lines("{y},{real},{bit}"), "--label 1 or --label 3", {"label": "1"}, (24, 2)),
        (
            "day,rain,wet\n" + lines("{k},{real},{y}"),
            "2 or --features 1-2",
            {"features": "2"},
            (24, 1),
        ),
        ("id,x,y\n7,1,1\n7,2,1\n9,3,0\n8,4,0", "--features 2 or", {"features": "2"}, (4, 1)),
        ("2,3,1\n.5,.1,1\n.2,.3,-1\n-.4,.1,1\n", "--skip 1", {"skip": 1}, (3, 2)),
        ("2,3,1\n.5,.1,1\n.2,.3,-1\n-.4,.1,1\n", "--no-header", {"header": False}, (4, 2)),
        ("0,1,2\n.5,.1,1\n.2,.3,2\n", "--header", {"header": True}, (2, 2)),
        ("7 1\n9\n1 2 3 1\n4 5 6 0\n7 8 9 1\n", "--skip 2", {"skip": 2}, (3, 3)),
        ("a,b,y\n1,2,y\n3,4,n\n", "--header", {"header": True}, (2, 2)),
        ("x,class,target\n1,0,1\n3,1,0\n", "--label 2 or --label 3", {"label": "3"}, (2, 2)),
        ("x,index,c\n4,5,1\n2,7,0\n5,1,0\n", "--features 1 or", {"features": "1"}, (3, 1)),
        ("x,y\n1,a\n2,\n3,b\n", "--drop-missing", {"drop_missing": True}, (2, 1)),
        ("1.5\n2.5\n", "--labels FILE", {"labels": SAMPLES / "absent"}, None),
    ],
)
def test_two_readings_get_the_option_for_each(text, advice, options, shape):
    with pytest.raises(mb.InputError, match=advice):
        parsed(text)
    assert shape is None or parsed(text, **options).X.shape == shape


@pytest.mark.parametrize(
    "text",
    [
        "1,0.5,1\n-1,2.5,0\n1,1.5,0\n-1,3.5,1\n",  # beside measurements, two values are no chance
        "+1,5,1\n-1,2,0\n+1,1,0\n",
        "TRUE,5,1\nFALSE,2,0\nTRUE,1,0\n",
        "-1,0,0\n1,0,1\n1,1,0\n1,1,1\n",  # OR, coded unlike its inputs
        "0,0,0\n0,0,1\n0,1,0\n1,1,1\n",  # AND: the last is not settled
        "1,0,1,1,0\n1,1,0,1,1\n1,1,1,0,0\n0,0,0,1,0\n0,0,1,0,1\n0,1,0,0,0\n",  # part of a majority
        "out,a,b\n1,1,1\n0,0,0\n",
        "1,3.85\n-1,3\n",
    ],
)
def test_a_label_that_comes_first_is_never_taken_for_a_feature(text):
    with pytest.raises(mb.InputError, match="--label 1 or"):
        parsed(text)
    firsts = [line.split(",")[0] for line in text.split() if not line.startswith("out")]
    signs = [1 if cell in ("1", "+1", "TRUE") else -1 for cell in firsts]
    assert parsed(text, label="1").y.tolist() == signs


@pytest.mark.parametrize("codes", [(0, 1), (-1, 1)])
def test_every_full_truth_table_reads_with_its_output_last(codes):
    inputs = list(product(codes, repeat=3))
    for outputs in list(product(codes, repeat=8))[1:-1]:
        text = "\n".join(f"{a},{b},{c},{y}" for (a, b, c), y in zip(inputs, outputs, strict=True))
        assert parsed(text).X.tolist() == list(map(list, inputs))


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ("", range(5)),
        ("编号,密度,含糖率,好瓜\n", range(1, 5)),
        ("", [842302, 842517, 84300903, 8670]),
        ("", [k * k for k in range(20)]),
        ("", [7 * k % 20 for k in range(20)]),
    ],
)
def test_ids_are_asked_about_whatever_their_heading(header, ids):
    text = header + "".join(f"{name},{k}.5,{k % 3}.5,{k % 2}\n" for k, name in enumerate(ids))
    with pytest.raises(mb.InputError, match="--features 2-3 or --features 1-3"):
        parsed(text)
    assert parsed(text, features="2-3").X[:2].tolist() == [[0.5, 0.5], [1.5, 1.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x1,1,3,5,1\nx2,2,4,6,1\ny,1,-1,1,-1\n", "transpose"),
        ("x1,x2,y,guess\n1,2,1,1\n3,4,0,1\n5,1,0,0\n", "--features 1-2 or --features 1-2,4"),
        ("x1,x2,y,,x1,x2,y\n1,2,1,,5,6,0\n3,4,0,,1,1,1\n", "--label 3 or --label 7"),
        ("1,2,1,1\n3,4,-1,1\n5,1,-1,1\n", "--label 3 or --label 4"),
        ('{"pos": [[1, 1], [2, 0]], "neg": [[0, 1], [5, 0]]}', "JSON, but not"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse ARFF"),
    ],
)
def test_other_layouts_are_not_read_as_rows_of_points(text, message):
    with pytest.raises(mb.InputError, match=message):
        parsed(text)


def test_weka_s_attributes_name_the_columns():
    top = "% Pets\n@relation p\n@attribute class {0,1}\n@ATTRIBUTE 'a b' real\n@attribute c {0,1}\n"
    data = parsed(top + "@data\n1,2,0\n0,4,1\n0,1,0\n")
    assert (data.features, data.y.tolist()) == (("a b", "c"), [1, -1, -1])
    with pytest.raises(mb.InputError, match="line 8, column 2"):
        parsed(top + "@data\n1,2,0\n0,?,1\n0,1,0\n")


def test_a_slip_in_one_label_is_named_by_line():
    with pytest.raises(mb.InputError, match=r"'dgo' is only in line 3.*--classes cat,dog "):
        parsed("1,cat\n2,dog\n3,dgo\n4,cat\n5,dog\n")


def test_a_gap_in_the_first_record_moves_no_column():
    text = '[{"b": 1, "c": 0}, {"a": null, "b": 1, "c": 0}, {"a": 5, "b": 7, "c": 1}]'
    assert parsed(text, drop_missing=True).X.tolist() == [[5, 7]]


def test_advice_by_number_is_not_taken_for_a_name():
    text = "0,1,2,3,label\n1,u,2,3,1\n4,v,5,6,0\n"
    with pytest.raises(mb.InputError, match="--features 1-1,3-4 "):
        parsed(text)
    assert parsed(text, features="1-1,3-4").X.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_row_that_may_be_commented_out_is_asked_about():
    text = "who,x,y\nAda,1,1\n{}Bo,2,0\nCy,3,0\nDi,4,1\n"
    with pytest.raises(mb.InputError, match=r"line 3.*a comment or a row"):
        parsed(text.format("#"))
    assert (parsed(text.format("# ")).n, parsed(text.format("")).n) == (3, 4)


def test_kept_rows_keep_their_exact_values():
    text = "1/3,red,a\noops,red,c\n?,blue,b\n1/7,Blue,b\n2,RED,a\n5,green,c\n3,,a\n"
    data = parsed(text, label=2, classes=["A", "b"], drop_missing=True, one_hot=True)
    assert data.exact_X == [[Fraction(1, 3), 0, 1], [Fraction(1, 7), 1, 0], [2, 0, 1]]
    assert (data.features, data.y.tolist()) == (("x1", "x2=blue", "x2=red"), [-1, 1, -1])
    assert "dropped 2 rows" in data.origin


def test_classes_of_sparse_and_array_files(tmp_path):
    data = parsed("1 1:1/3\n2 2:5\n3 1:7\n", classes="3,1")
    assert (data.exact_X, data.y.tolist()) == ([[Fraction(1, 3), 0], [7, 0]], [-1, 1])
    np.savez(tmp_path / "a.npz", X=[[np.nan], [2], [3], [4], [5]], y=[0, 0, 1, 2, np.nan])
    data = mb.read(tmp_path / "a.npz", classes=[0, 2], drop_missing=True)
    assert (data.X.tolist(), data.y.tolist()) == ([[2], [4]], [-1, 1])


@pytest.mark.parametrize(
    "labels",
    [
        "0\n1\n1\n",
        "0 1 1",
        "0,1,1\n",
        "[0, 1, 1]",
        "y\n0\n1\n1\n",
        "# kinds\n0\n1\n1\n\n",
        "big cat\nbig dog\nbig dog\n",
        "kind\ncat\ndog\ndog\n",
        ",kind\n0,cat\n1,dog\n2,dog\n",
    ],
)
def test_labels_in_another_file(labels):
    data = parsed("1 2\n3 4\n5 6\n", labels=io.StringIO(labels))
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [3, 4], [5, 6]], [-1, 1, 1])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("0\n1\n", "2 labels for 3 rows"),
        ("0\n1\n1\n0\n", "4 labels for 3 rows"),
        ("1\n0\n0\n0\n", "4 labels for 3 rows"),
        ("id,y\n9,0\n8,1\n7,1\n", "another order"),
    ],
)
def test_labels_that_do_not_fit(labels, message):
    with pytest.raises(mb.InputError, match=message):
        parsed("id,x\n7,2\n8,4\n9,6\n", labels=io.StringIO(labels))


@pytest.mark.parametrize("labels", [[0.0, 1, 1], [[0, 1, 1]], ["cat", "dog", "dog"]])
def test_labels_in_an_array(tmp_path, labels):
    np.save(tmp_path / "y.npy", labels)
    assert parsed("1 2\n3 4\n5 6\n", labels=tmp_path / "y.npy").y.tolist() == [-1, 1, 1]


def test_the_labels_file_is_never_written_over(tmp_path):
    (labels := tmp_path / "y.csv").write_text("0\n0\n0\n1\n1\n1\n")
    options = ["--labels", str(labels), "--out", str(labels)]
    assert execute(["run", str(SAMPLES / "split_x.dat"), *options]) == 2
    assert labels.read_text() == "0\n0\n0\n1\n1\n1\n"


X, Y = [[0.1, 2.5], [3.0, -4.0], [5.0, 6.0]], [-1, 1, 1]
FRAME = pd.DataFrame(X, columns=["a", "b"]).assign(kind=["cat", "dog", "dog"])


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_json(orient="records"),
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_json(orient="values"),
        FRAME.to_json(),
        *(FRAME.to_json(orient=form) for form in ("index", "split", "table")),
        json.dumps({"X": X, "y": Y}),
        json.dumps({"name": "pets", "points": FRAME.to_dict("records")}, indent=1),
    ],
)
def test_json(text):
    data = parsed(text)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": Y},
        {"points": np.transpose(X), "tags": np.c_[Y]},
        {"X": csc_array(X), "Y": np.array(["cat", "dog", "dog"], object)},
        {"X": np.float32(X), "y": ["cat", "dog", "dog"]},
        {"table": np.c_[X, Y]},
    ],
)
def test_matlab(tmp_path, arrays):
    savemat(tmp_path / "a.mat", arrays)
    assert mb.read(tmp_path / "a.mat").fingerprint == mb.Dataset(X, Y).fingerprint


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    FRAME.astype({"a": "float32"}).to_parquet(tmp_path / "a.parquet")
    assert mb.read(tmp_path / "a.parquet").fingerprint == mb.Dataset(X, Y).fingerprint


def test_parquet_without_its_library_is_named(monkeypatch):
    def refuse(_):
        raise ImportError

    monkeypatch.setattr(pd, "read_parquet", refuse)
    with pytest.raises(mb.InputError, match=r"Parquet.*pip install pyarrow"):
        mb.read(io.BytesIO(b"PAR1....PAR1"))


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_a_zipped_workbook():
    book = Workbook()
    for row, label in zip(X, Y, strict=True):
        book.active.append([*row, label])
    book.save(stream := io.BytesIO())
    packed = zipped(**{"a.xlsx": stream.getvalue(), "__MACOSX/._a.xlsx": "x"})
    assert mb.read(io.BytesIO(packed)).X.tolist() == X


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xls workbook"),
        (zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", b="1"), "ods"),
        (zipped(a="1,1", b="2,0"), "zip of several files"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"MATLAB 7.3 MAT-file", "MATLAB 7.3"),
        (b"\x80\x04\x95", "pickle"),
        (b"%PDF-1.7", "PDF"),
        (b"<!DOCTYPE html>\n<p>1,2,1", "HTML"),
        (b"1,3 1:0.5 2:1\n2 1:1\n", "multi-label"),
        (b"1 1:0.5 2:1\n2,3 1:1\n", "multi-label"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(content, name):
    with pytest.raises(mb.InputError, match=name):
        mb.read(io.BytesIO(content))


def test_labels_in_two_unicode_forms_are_one_class():
    data = parsed("1,caf\u00e9\n2,cafe\u0301\n3,th\u00e9\n", positive="cafe\u0301")
    assert (data.y.tolist(), len(data.classes)) == ([1, 1, -1], 2)


def test_a_named_encoding_overrules_detection():
    raw = "é,y\n1,1\n2,0\n".encode("cp850")
    assert mb.read(io.BytesIO(raw), encoding="cp850").features == ("é",)
    for wrong in "utf-8", "no-such":
        with pytest.raises(mb.InputError, match=f"not text in '{wrong}'"):
            mb.read(io.BytesIO(raw), encoding=wrong)
