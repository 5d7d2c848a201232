from pathlib import Path

import pytest

from gbmlbench.data import load_tasks


@pytest.fixture
def task():
    return lambda label, /, **settings: load_tasks(label, settings, Path(), 3)[label]
