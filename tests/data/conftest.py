import pytest

from gbmlbench.data import load_tasks


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture
def load(tmp_path):
    def load(label="task", /, **settings):
        return load_tasks(label, settings, tmp_path, 3)[label]

    return load
