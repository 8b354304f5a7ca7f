"""Numbers for the rows or the columns are not data."""

import io

import pytest

import mistakebound as mb


@pytest.mark.parametrize(
    "text",
    [
        "point,x1,x2,y\n1,3,3,1\n2,4,3,1\n3,1,1,-1",
        "x1,x2,point,y\n3,3,1,1\n4,3,2,1\n1,1,3,-1",
        "y,x1,x2,point\n1,3,3,1\n1,4,3,2\n-1,1,1,3",
        "i,x1,x2,y\n0,3,3,1\n1,4,3,1\n2,1,1,-1",
        "S.No,x1,x2,y\n1,3,3,1\n2,4,3,1\n3,1,1,-1",
        ",,x1,x2,y\n,0,3,3,1\n,1,4,3,1\n,2,1,1,-1",
        "| |x1|x2|y|\n|--:|--:|--:|--:|\n|0|3|3|1|\n|1|4|3|1|\n|2|1|1|-1|",
        "x1\tx2\ty\n2\t3\t3\t1\n5\t4\t3\t1\n9\t1\t1\t-1",
        "   x1  x2  y\n0   3   3  1\n1   4   3  1\n2   1   1 -1",
        "  tall wide sick\n1    3    3    1\n2    4    3    1\n3    1    1   -1",
        ",,a,b,y\n0,0,3,3,1\n0,1,4,3,1\n1,0,1,1,-1",
        "Unnamed: 0.1,Unnamed: 0,a,b,y\n0,0,3,3,1\n1,1,4,3,1\n2,2,1,1,-1",
        "0,1,2\n3,3,1\n4,3,1\n1,1,-1",
    ],
)
def test_they_are_left_out(text):
    data = mb.read(io.StringIO(text))
    assert (data.X.tolist(), data.y.tolist()) == ([[3, 3], [4, 3], [1, 1]], [1, 1, -1])


@pytest.mark.parametrize("header", ["hours,score,passed", "x,y"])
def test_a_feature_that_happens_to_count_stays(header):
    assert mb.read(io.StringIO(f"{header}\n1,3,1\n2,4,1\n3,1,0")).d == 2


def test_remarks_after_y_are_not_the_label():
    text = "x1,x2,y,Remarks\n3,3,1,checked\n4,3,1,new\n1,1,-1,checked"
    with pytest.raises(ValueError, match="Remarks"):
        mb.read(io.StringIO(text))
