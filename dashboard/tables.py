"""A table's rows: for a grid, as CSV and as LaTeX."""

import csv
import io
from typing import Any

from corpus.reading.tables import as_cell
from dashboard.parts import Column, Row, Table

_LATEX = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " ", "\r": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}", "−": "$-$"}
)


def rows_between(
    table: Table, start: int, end: int | None, order: tuple[str, bool] | None = None
) -> tuple[list[Row], int]:
    """And how many there are in all. Empty cells sort last."""
    rows, keys = table.rows(), [column.key for column in table.columns]
    if order and (key := order[0]) in keys:
        filled = sorted((row for row in rows if row.get(key) is not None), key=lambda row: row[key], reverse=order[1])
        rows = [*filled, *(row for row in rows if row.get(key) is None)]
    finished = map(table.finish, rows[start:end])
    return [{key: row[key] for key in (*keys, "link") if key in row} for row in finished], len(rows)


def as_csv(table: Table) -> str:
    """Numbers are whole, and rates are shares. The mark at its start tells Excel that it is UTF-8."""
    cells = [[row.get(column.key) for column in table.columns] for row in rows_between(table, 0, None)[0]]
    (out := io.StringIO()).write("\ufeff")
    lines: list[list[Any]] = [[column.heading for column in table.columns], *cells]
    csv.writer(out).writerows([as_cell(cell) if isinstance(cell, str) else cell for cell in line] for line in lines)
    return out.getvalue()


def as_latex(table: Table) -> str:
    """For the booktabs package."""
    lines = [[column.heading for column in table.columns]]
    lines += [[_shown(row, column) for column in table.columns] for row in rows_between(table, 0, None)[0]]
    head, *body = (" & ".join(cell.translate(_LATEX) for cell in line) + r" \\" for line in lines)
    sides = "".join("r" if column.form else "l" for column in table.columns)
    return "\n".join(
        [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )


def _shown(row: Row, column: Column) -> str:
    return "" if (value := row.get(column.key)) is None else format(value, column.form)
