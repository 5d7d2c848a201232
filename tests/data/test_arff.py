import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbmlbench.data import limits, read_dataset
from gbmlbench.errors import InputError

HEADER = """@relation r
@attribute x numeric
@attribute 'a b' {'p, q',01,1,'?'}
@attribute y {true,false}
@data
"""
DENSE = HEADER + "1.5,01,true\n0,'p, q',false\n?,'?',true\n2,?,false\n"
ROWS = [[1.5, "01", "true"], [0, "p, q", "false"], [None, "?", "true"], [2, None, "false"]]


def rows(data):
    table = data.inputs.assign(label=data.labels).astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(
    "saved",
    [
        DENSE,
        "\ufeffA title\r\n" + DENSE.replace("\n", " \r\n\r\n"),
        DENSE.replace("@attribute", "@ATTRIBUTE").replace("numeric", "REAL").replace("@data", "@Data"),
        DENSE.replace("\n", " % it's a note, really\n"),
        DENSE.replace("'", '"'),
        HEADER + "1.5\t01\ttrue\n0 'p, q' false\n? '?' true\n2, ? , false,",
        HEADER + "{0 1.5, 1 01}\n{2 false}\n{0 ?,1 '?'}\n{0 2,1 ?,2 'false'}\n",
        DENSE.replace("numeric", "real[0,2]")
        .replace("2,?", "2, <null>")
        .replace("@data", "@output Y\n@data"),
    ],
)
def test_every_spelling_gives_the_same_rows(write, saved):
    data = read_dataset(write("d.dat", saved))
    assert rows(data) == ROWS
    assert list(data.inputs["a b"].cat.categories) == ["p, q", "01", "1", "?"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DENSE + "1,1\n", "line 10: expected 3 cells.*found 2"),
        (DENSE + "1;1;true\n", "line 10: .*separate them with commas"),
        (DENSE + "% note\n1,1,True\n", "line 11: attribute 'y': unknown value 'True'; did you mean 'true'"),
        (DENSE + "one,1,true\n", "line 10: .*'one' is not a number"),
        (DENSE + "1,1,?\n", "line 10: the target 'y' is missing"),
        (DENSE + "1,'p, q,true\n", "line 10: a quotation mark"),
        (DENSE + "1,1,true,{2}\n", "line 10: .*weight"),
        (DENSE + "{3 1}\n", "line 10: expected a position from 0 to 2"),
        (DENSE + "{0 1,0 2}\n", "line 10: position 0 is given twice"),
        (HEADER + "1,1,true\n" * 9000 + "1,2,false\n", "line 9006: .*unknown value '2'"),
        (DENSE.replace("numeric", "relational"), "line 2: attribute 'x': unknown type"),
        (DENSE.replace("numeric", "date"), "line 2: attribute 'x' has type date"),
        (DENSE.replace("y {", "x {"), "line 4: two attributes are named 'x'"),
        (DENSE.replace("@data", "@outputs x, y\n@data"), "choose one as `target`"),
        (DENSE.replace("@data\n", ""), "line 5: expected @attribute or @data"),
        (HEADER, "no rows"),
    ],
    ids=lambda value: value[-20:],
)
def test_broken_files_name_the_place_and_cause(write, content, message):
    with pytest.raises(InputError, match=f"d.arff.*{message}"):
        read_dataset(write("d.arff", content))


def test_keel_inputs_decide_the_columns(write):
    data = read_dataset(write("d.dat", DENSE.replace("@data", "@inputs x\n@outputs y\n@data")))
    assert list(data.inputs) == ["x"]
    assert "'a b'" in data.notes[0]


def test_columns_can_be_declared(write):
    data = read_dataset(write("d.arff", DENSE), nominal=["x"], ignore=["a b"])
    assert [row[0] for row in rows(data)] == ["1.5", "0", None, "2"]


def test_sparse_rows_count_as_cells_against_the_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 30)
    with pytest.raises(InputError, match="at least 33 cells"):
        read_dataset(write("d.arff", HEADER + "{}\n" * 1000))


@given(st.lists(st.text("a1 ,'\"%{}?\\\n", max_size=4), min_size=1, max_size=4, unique=True), st.booleans())
def test_any_quoted_value_is_read_back(tmp_path_factory, values, sparse):
    quoted = ["'" + v.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'" for v in values]
    form = "{{0 {},1 {}}}\n" if sparse else "{},{}\n"
    body = "".join(form.format(value, label) for value in quoted for label in "ab")
    path = tmp_path_factory.getbasetemp() / "round-trip.arff"
    path.write_text(f"@attribute v {{{','.join(quoted)}}}\n@attribute y {{a,b}}\n@data\n{body}")
    assert list(read_dataset(path).inputs["v"][::2]) == values
