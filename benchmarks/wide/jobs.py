"""Work that ends, timed as a Python call and as a whole command."""

import json

from benchmarks.timing import command, isolated

COLUMNS = ("Python, s", "peak MB", "command line, s", "peak MB")


def both_ways(call, arguments, command_arguments):
    """Cells for `COLUMNS`. Without `command_arguments`, only Python offers it."""
    taken, megabytes = isolated(call, *arguments)
    whole = cells(*command(*command_arguments)) if command_arguments else ("", "")
    return *cells(taken / 1000, megabytes), *whole


def cells(seconds, megabytes):
    return f"{seconds:.2f}", f"{megabytes:,.0f}"


def write_question_file(path, questions):
    rows = ({"question": q.text} | ({"answers": q.answers} if q.answers else {}) for q in questions)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path
