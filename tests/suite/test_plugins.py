import os
import sys

import pytest

from gbmlbench.errors import InputError
from gbmlbench.plugins import load_plugin


@pytest.fixture
def file(tmp_path):
    yield tmp_path / "my_idea.py"
    sys.modules.pop("my_idea", None)


def test_a_plugin_is_imported_once_and_again_after_an_edit_of_equal_size_and_time(file):
    file.write_text("value = 1")
    module = load_plugin(file)
    assert (module.__name__, module.value) == ("my_idea", 1)
    assert load_plugin(file) is module is sys.modules["my_idea"]
    before = file.stat()
    file.write_text("value = 2")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_plugin(file).value == 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:\n", "line 2: invalid syntax"),
        ("import json\ndef f():\n    json.loads('')\nf()", "line 3: JSONDecodeError"),
        ("raise SystemExit(0)", "line 1: SystemExit"),
        ("import helper_of_mine", "list helper_of_mine.py before my_idea.py under `plugins`"),
    ],
)
def test_an_error_points_at_the_users_line(file, source, message):
    file.with_name("helper_of_mine.py").touch()
    file.write_text(source)
    with pytest.raises(InputError, match=r"my_idea\.py, line") as caught:
        load_plugin(file)
    assert message in str(caught.value)
    assert "my_idea" not in sys.modules


@pytest.mark.parametrize("name", ["random", "sys", "wave", "numpy"])
def test_a_plugin_cannot_hide_another_module(tmp_path, name):
    (tmp_path / f"{name}.py").touch()
    with pytest.raises(InputError, match="belongs to another module"):
        load_plugin(tmp_path / f"{name}.py")
