"""`gbmlbench new`."""

import keyword
import re
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gbmlbench.cli.terminal import say
from gbmlbench.errors import InputError


class Family(StrEnum):
    michigan = "michigan"
    pittsburgh = "pittsburgh"
    irl = "irl"
    gccl = "gccl"
    plain = "plain"


def new(
    name: Annotated[str, typer.Argument(help="The algorithm's name, and its file's.")],
    family: Annotated[Family, typer.Option(help="The loop to build on; plain has none.")],
) -> None:
    """Write NAME.py: a working learner to make your own."""
    from gbmlbench import registry

    path = Path(f"{name}.py")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name):
        raise InputError(f"{name!r}: a name is a letter and up to 39 letters, digits, - or _, such as my_lcs")
    if path.exists():
        raise InputError(f"{path}: it exists already; choose another name, or move the file")
    if name in registry.algorithms.all() or getattr(find_spec(name), "origin", None):
        raise InputError(f"{name!r} is already the name of an algorithm or a module; choose another")
    template = Path(__file__).with_name("templates").joinpath(f"{family}.py").read_text(encoding="utf-8")
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))
    if keyword.iskeyword(class_name) or re.search(rf"\b{class_name}\b", template):
        class_name += "Learner"
    source = template.replace("NewLearner", class_name).replace("new_learner", name)
    try:
        path.write_text(source, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    say(f"Wrote {path}. Test it with `gbmlbench check {path}`, and enter it in a suite with\n")
    say(f'plugins = ["{path}"]\n\n[algorithms]\n{name} = {{}}')
