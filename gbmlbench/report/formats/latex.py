"""LaTeX: booktabs tables that fit the text width of a standard article, and a document around them."""

import math

from gbmlbench.report.blocks import Bullets, Cell, Figure, Notice, Paragraph, Section, Table, printed
from gbmlbench.report.formats.latex_text import escape, printed_length

# Widths are in digits of the footnote size, 4.25 pt each.
_DIGIT = 4.25
_PAGE = 80.0
_GAP = 2.0
_WIDEST_TEXT = 26.0
_WIDEST_HEADER = 14.0
_LINES_IN_A_FLOAT = 44

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{booktabs,longtable,graphicx}
\sloppy
\begin{document}"""


def table(block: Table) -> str:
    """A table that is too wide is continued below itself, and one that is too long runs over pages."""
    widths = _widths(block)
    parts = []
    for number, columns in enumerate(_column_groups(block, widths)):
        caption = rf"\caption{{{escape(block.caption)}}}\label{{tab:{block.name}}}"
        if number:
            caption = rf"\caption[]{{Table~\ref{{tab:{block.name}}}, continued.}}"
        parts.append(_part(block, {column: widths[column] for column in columns}, caption))
    return "% Needs \\usepackage[T1]{fontenc} and \\usepackage{booktabs,longtable}.\n" + "\n".join(parts)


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
    return max([printed_length(cell.text) * (1.15 if cell.bold else 1), *map(printed_length, cell.below)])


def _widths(block: Table) -> list[float]:
    widths = []
    for column, heading in enumerate(block.header):
        widest = max((_length(row[column]) for row in block.rows), default=0.0)
        widths.append(max(widest, min(printed_length(heading), _WIDEST_HEADER)))
    words, numbers = widths[: block.text_columns], widths[block.text_columns :]
    # Text wraps, at the largest width that keeps the table in one piece if there is one.
    room = _PAGE - sum(numbers) - _GAP * len(widths)
    fitting = (cap for cap in range(int(_PAGE), 13, -1) if sum(min(width, cap) for width in words) <= room)
    cap = next(fitting, _WIDEST_TEXT if len(words) == 1 else 2 * _WIDEST_TEXT / (1 + len(words)))
    return [min(width, max(cap, _WIDEST_HEADER)) for width in words] + numbers


def _column_groups(block: Table, widths: list[float]) -> list[list[int]]:
    """Each group repeats the columns that say what a row is about."""
    stub = list(range(min(block.text_columns, 2, len(widths) - 1)))
    groups = [list(stub)]
    for column in range(len(stub), len(widths)):
        if groups[-1] != stub and sum(widths[c] + _GAP for c in [*groups[-1], column]) > _PAGE:
            groups.append(list(stub))
        groups[-1].append(column)
    return groups


def _part(block: Table, widths: dict[int, float], caption: str) -> str:
    def line(cells: list[Cell], position: str) -> str:
        return (
            " & ".join(_cell(cells[c], widths[c], c < block.text_columns, position) for c in widths) + r" \\"
        )

    def height(cells: list[Cell]) -> int:
        return max(math.ceil(_length(cells[c]) / max(widths[c], 1)) + len(cells[c].below) for c in widths)

    header = [Cell(heading) for heading in block.header]
    head = [r"\toprule", line(header, "b"), r"\midrule"]
    body = [
        line(row, "t") + (r" \addlinespace" if any(cell.below for cell in row) else "") for row in block.rows
    ]
    if block.footer:
        body.insert(-block.footer, r"\midrule")
    alignment = "".join("l" if column < block.text_columns else "r" for column in widths)
    small = r"\footnotesize\setlength{\tabcolsep}{4pt}"
    if sum(map(height, [header, *block.rows])) > _LINES_IN_A_FLOAT:
        start = [rf"{{{small}\begin{{longtable}}{{{alignment}}}", caption + r" \\", *head, r"\endfirsthead"]
        lines = [*start, *head, r"\endhead", r"\bottomrule", r"\endfoot", *body, r"\end{longtable}}"]
    else:
        start = [
            r"\begin{table}[!htbp]",
            r"\centering",
            caption,
            rf"\smallskip{small}\begin{{tabular}}{{{alignment}}}",
        ]
        lines = [*start, *head, *body, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell, width: float, is_text: bool, position: str) -> str:
    text = escape(cell.text)
    if cell.bold:
        text = rf"\textbf{{\boldmath {text}}}" if "$" in text else rf"\textbf{{{text}}}"
    if cell.below:
        lines = r" \\ ".join([text, *map(escape, cell.below)])
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"
    if _length(cell) > width:
        ragged = r"\raggedright" if is_text else r"\raggedleft"
        return rf"\parbox[{position}]{{{width * _DIGIT:.0f}pt}}{{{ragged}\strut\hspace{{0pt}}{text}\strut}}"
    return text
