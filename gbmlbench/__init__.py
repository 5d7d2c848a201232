"""Compare genetics-based machine learning, from one command to a statistical report."""

from pathlib import Path

__version__ = "0.1.0"

# In a checkout, algorithms/, tasks/ and suites/ lie beside this package instead of inside it.
_checkout = Path(__file__).parent.parent
if (_checkout / "pyproject.toml").is_file() and not Path(__file__).with_name("algorithms").is_dir():
    __path__.append(str(_checkout))
