"""The self-contained page."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gbmlbench import __version__
from gbmlbench.report.blocks import Section
from gbmlbench.report.wording import visible


def page(title: str, chapters: dict[str, list[Section]]) -> str:
    environment = Environment(
        loader=PackageLoader("gbmlbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else visible(str(value)),
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("index.html").render(title=title, chapters=chapters, version=__version__)
