"""Scores and other tables as text for a terminal."""

from collections.abc import Sequence

from askgraph.escaping import printable
from askgraph.evaluation.metrics import Report

_METRICS = ("n", "hits@1", "correct", "f1", "wrong", "coverage", "inferred", "errors")
_ROW_METRICS = ("rows", "row_precision", "row_recall", "row_f1", "row_accuracy")


def describe_report(report: Report) -> str:
    tables = []
    for names in (_METRICS, _ROW_METRICS):
        rows = [
            (kind, *(str(row.get(name, "-")) for name in names))
            for kind, row in report.items()
            if names[0] in row
        ]
        tables += [table([("kind", *names), *rows], text_columns=1)] if rows else []
    return "\n\n".join(tables)


def table(rows: Sequence[Sequence[str]], text_columns: int) -> str:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    header, *body = rows
    columns = (
        Column(name, justify="left" if n < text_columns else "right")
        for n, name in enumerate(header)
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in body:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    with console.capture() as capture:
        console.print(table)
    return capture.get().rstrip()


def describe_comparison(comparison: Report) -> str:
    columns = ("first", "second", "difference", "low", "high", "p")
    rows = [(name, *(f"{row[column]:g}" for column in columns)) for name, row in comparison.items()]
    return table([("metric", *columns), *rows], text_columns=1)
