import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def external():
    """The folder of third-party data (`data/`) and published tables (`reference/`)."""
    folder = os.environ.get("GBMLBENCH_TEST_DATA")
    if not folder:
        pytest.skip("GBMLBENCH_TEST_DATA is not set")
    return Path(folder)
