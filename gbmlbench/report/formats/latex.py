"""LaTeX: booktabs tables that fit the text width of a standard article, and a document around them."""

import math
from typing import NamedTuple

from gbmlbench.report.blocks import Bullets, Cell, Figure, Notice, Paragraph, Section, Table, printed
from gbmlbench.report.formats.latex_text import escape, printed_length


class _Setting(NamedTuple):
    """A way to set a table. Widths are counted in digits."""

    commands: str
    digit: float  #: In points.
    gap: float
    page: float
    packages: str


_PLAIN = _Setting(r"\footnotesize\setlength{\tabcolsep}{4pt}", 4.25, 2.0, 80, "booktabs")
_SHRUNK = _Setting(r"\footnotesize\setlength{\tabcolsep}{3pt}", 4.25, 1.5, 110, "booktabs,graphicx")
_LONG = _Setting(r"\scriptsize\setlength{\tabcolsep}{2.5pt}", 4.0, 1.25, 86, "booktabs,longtable")
_NARROWEST_TEXT, _USUAL_TEXT, _WIDEST_HEADER = 14, 24, 14
_LINES_IN_A_FLOAT = 44

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{booktabs,longtable,graphicx}
\sloppy
\begin{document}"""


def table(block: Table) -> str:
    """A wide table shrinks a little and then continues below itself; a long one runs over pages."""
    fits = len(_column_groups(block, _PLAIN)) == 1
    setting = _PLAIN if fits else _SHRUNK
    if _height(block, _widths(block, setting)) > _LINES_IN_A_FLOAT:
        setting = _LONG
    parts = [rf"% Needs \usepackage[T1]{{fontenc}} and \usepackage{{{setting.packages}}}."]
    for number, widths in enumerate(_column_groups(block, setting)):
        caption = rf"\caption{{{escape(block.caption)}}}\label{{tab:{block.name}}}"
        if number:
            parts.append(r"\addtocounter{table}{-1}")
        parts.append(_part(block, widths, r"\caption[]{Continued.}" if number else caption, setting))
    return "\n".join(parts) + "\n"


def document(title: str, chapters: dict[str, list[Section]]) -> str:
    parts = [_PREAMBLE, rf"\begin{{center}}\Large {escape(title)}\end{{center}}"]
    for heading, sections in chapters.items():
        parts += [rf"\section*{{{escape(heading)}}}"] if heading else []
        for section in sections:
            if blocks := printed(section):
                parts += [rf"\subsection*{{{escape(section.title)}}}", *map(_block, blocks)]
                parts += [r"\clearpage"] if any(isinstance(block, Table | Figure) for block in blocks) else []
    return "\n\n".join([*parts, "\\end{document}\n"])


def _block(block: Paragraph | Notice | Bullets | Table | Figure) -> str:
    match block:
        case Paragraph(text) | Notice(text):
            return escape(text)
        case Bullets(items):
            return "\n".join(
                [r"\begin{itemize}", *(rf"\item {escape(item)}" for item in items), r"\end{itemize}"]
            )
        case Table(name):
            return rf"\input{{tables/{name}}}"
        case Figure(name, caption, drawing):
            size = (
                rf"width={min(1.0, drawing.inches / 5.5):.2f}\linewidth,height=0.8\textheight,keepaspectratio"
            )
            graphic = rf"\centering\includegraphics[{size}]{{figures/{name}.pdf}}"
            return "\n".join(
                [r"\begin{figure}[!htbp]", graphic, rf"\caption{{{escape(caption)}}}", r"\end{figure}"]
            )


def _length(cell: Cell) -> float:
    mean, _, spread = cell.text.partition(" ± ")
    first = printed_length(mean) * (1.15 if cell.bold else 1) + (printed_length(spread) + 2 if spread else 0)
    return max([first, *map(printed_length, cell.below)])


def _height(block: Table, widths: list[float]) -> int:
    return sum(
        max(
            math.ceil(_length(cell) / max(width, 1)) + len(cell.below)
            for cell, width in zip(row, widths, strict=True)
        )
        for row in [[Cell(heading) for heading in block.header], *block.rows]
    )


def _widths(block: Table, setting: _Setting) -> list[float]:
    """Text wraps, at the largest width that keeps the table in one piece if there is one."""
    widths = []
    for column, heading in enumerate(block.header):
        widest = max((_length(row[column]) for row in block.rows), default=0.0)
        widths.append(max(widest, min(printed_length(heading), _WIDEST_HEADER)))
    words, numbers = widths[: block.text_columns], widths[block.text_columns :]
    room = setting.page - sum(numbers) - setting.gap * len(widths)
    caps = range(int(setting.page), _NARROWEST_TEXT - 1, -1)
    fitting = (cap for cap in caps if sum(min(width, cap) for width in words) <= room)
    cap = next(fitting, _USUAL_TEXT if len(words) == 1 else _NARROWEST_TEXT)
    return [min(width, cap) for width in words] + numbers


def _column_groups(block: Table, setting: _Setting) -> list[dict[int, float]]:
    """The columns of each piece, with their widths. Each repeats those that say what a row is about."""
    widths = _widths(block, setting)
    stub = dict(enumerate(widths[: min(block.text_columns, 2, len(widths) - 1)]))
    rest = list(enumerate(widths))[len(stub) :]
    for pieces in range(1, len(rest) + 1):
        size = math.ceil(len(rest) / pieces)
        groups = [stub | dict(rest[start : start + size]) for start in range(0, len(rest), size)]
        if all(sum(group.values()) + setting.gap * len(group) <= setting.page for group in groups):
            break
    return groups


def _part(block: Table, widths: dict[int, float], caption: str, setting: _Setting) -> str:
    def line(row: list[Cell], position: str) -> str:
        cells = []
        for column, width in widths.items():
            text = _cell(row[column])
            if _length(row[column]) > width:
                ragged = r"\raggedright" if column < block.text_columns else r"\raggedleft"
                box = rf"\parbox[{position}]{{{width * setting.digit:.0f}pt}}"
                text = rf"{box}{{{ragged}\strut\hspace{{0pt}}{text}\strut}}"
            cells.append(text)
        return " & ".join(cells) + r" \\" + r" \addlinespace" * any(cell.below for cell in row)

    head = [r"\toprule", line([Cell(heading) for heading in block.header], "b"), r"\midrule"]
    body = [line(row, "t") for row in block.rows]
    if block.footer:
        body.insert(-block.footer, r"\midrule")
    alignment = "".join("l" if column < block.text_columns else "r" for column in widths)
    if setting is _LONG:
        start = [rf"{{{setting.commands}\begin{{longtable}}{{{alignment}}}", caption + r" \\", *head]
        repeated = [r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"]
        return "\n".join([*start, *repeated, *body, r"\end{longtable}}"])
    tabular = "\n".join(
        [rf"\begin{{tabular}}{{{alignment}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
    )
    if setting is _SHRUNK:
        tabular = rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{{tabular}}}"
    start = [r"\begin{table}[!htbp]", r"\centering", caption, rf"\smallskip{setting.commands}"]
    return "\n".join([*start, tabular, r"\end{table}"])


def _cell(cell: Cell) -> str:
    mean, plus_minus, spread = cell.text.partition(" ± ")
    text = rf"\textbf{{{escape(mean)}}}" if cell.bold else escape(mean)
    text += escape(plus_minus.strip() + spread)
    if cell.below:
        lines = r" \\ ".join([text, *map(escape, cell.below)])
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"
    return text
