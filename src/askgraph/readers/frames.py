"""Typed tables as text: data frames, Parquet files, workbooks and lists of records."""

import datetime
import io
import json
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.question import encodable
from askgraph.readers.delimited import column_name
from askgraph.readers.files import check_expansion, open_bytes, plain_name
from askgraph.readers.sheets import Sheet, frame_sheet, table_name

MAX_SHEET_CELLS = 200_000_000
_ROWS_AT_ONCE = 1_000_000
_MIDNIGHT = r"^([0-9]{4}-[0-9]{2}-[0-9]{2})[T ]00:00:00$"
_CELL_PLACE = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)([0-9]{1,9})["']""")


def cell_text(value: Any) -> str | None:
    """
    >>> [cell_text(value) for value in (3.0, float("nan"), True, ["a", 1])]
    ['3', None, 'true', '["a", "1"]']
    """
    match value:
        case None:
            return None
        case str():
            return encodable(value)
        case bool():
            return str(value).lower()
        case float():
            return None if math.isnan(value) else str(value).removesuffix(".0")
        case datetime.date():
            return re.sub(_MIDNIGHT, r"\1", value.isoformat())
        case list() | tuple() | set() | frozenset():
            items = [text for item in value if (text := cell_text(item))]
            ordered = items if isinstance(value, list | tuple) else sorted(items)
            return json.dumps(ordered, ensure_ascii=False) if items else None
        case Mapping():
            return ", ".join(f"{name}: {text}" for name, text in _flatten(value) if text)
    return cell_text(value.tolist()) if hasattr(value, "tolist") else str(value)


def _flatten(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name} ")
        else:
            yield f"{prefix}{cell_text(name)}", cell_text(value)


def records_frame(records: Iterable[Mapping[Any, Any]]) -> pl.DataFrame:
    """A nested object gives columns such as "address city"."""
    rows = [dict(_flatten(record)) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    return pl.DataFrame(
        pl.Series(column_name(n), [row.get(n) for row in rows], pl.String) for n in names
    )


def as_text(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        text for column in frame for text in _text_columns(column.rename(column_name(column.name)))
    )


def _text_columns(column: pl.Series) -> Iterator[pl.Series]:
    if column.dtype == pl.Struct:
        for field in column.struct.unnest():
            yield from _text_columns(field.rename(f"{column.name} {field.name}"))
    elif column.dtype.is_float():
        yield column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif column.dtype == pl.Datetime:
        yield column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f").str.replace(_MIDNIGHT, "$1")
    elif column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        yield pl.Series(column.name, list(map(cell_text, column.to_list())), pl.String)
    else:
        yield column.cast(pl.String)


def pandas_as_text(frame: Any) -> pl.DataFrame:
    """Cell by cell, because Polars needs PyArrow to take a pandas frame."""
    if any(frame.index.names):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    elif frame.index.inferred_type == "string":
        frame = frame.reset_index(names="id" if "name" in frame else "name", allow_duplicates=True)
    if not frame.columns.is_unique:
        raise AskGraphError("the data frame has two columns of the same name")
    return records_frame(frame.astype(object).where(frame.notna(), None).to_dict("records"))


def parquet_sheet(path: Path) -> Sheet:
    def read() -> Iterator[pl.DataFrame]:
        with open_bytes(path) as file:
            source = path.resolve() if plain_name(path).name == path.name else file.read()
        try:
            scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
            for first in range(0, scan.select(pl.len()).collect().item(), _ROWS_AT_ONCE):
                yield as_text(scan.slice(first, _ROWS_AT_ONCE).collect())
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise AskGraphError(f"{path}: not a whole Parquet file ({cause})") from None

    return frame_sheet(str(path), table_name(path), read)


def workbook_sheets(path: Path) -> Iterator[Sheet]:
    import fastexcel

    with open_bytes(path) as file:
        data = file.read()
    try:
        _check_workbook(path, data)
        book = fastexcel.read_excel(data)
        frames = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise AskGraphError(f"{path}: not a whole xlsx workbook ({cause})") from None
    filled = {name: frame for name, frame in frames.items() if not frame.is_empty()}
    for name, frame in filled.items():
        cells = frame.select(pl.all().cast(pl.String).str.replace(_MIDNIGHT, "$1"))
        is_default = len(filled) == 1 and re.fullmatch(r"\D+ ?1", name)
        title = table_name(path) if is_default else name
        yield frame_sheet(f"{path}, sheet {name}", title, [cells].copy, has_header=False)


def _check_workbook(path: Path, data: bytes) -> None:
    """The parser holds every cell between a sheet's corners, filled or not."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_expansion(path, len(data), sum(item.file_size for item in archive.infolist()))
        for item in archive.infolist():
            if places := _CELL_PLACE.findall(archive.read(item)):
                letters, rows = zip(*places)
                width = max(int(column, 36) - 9 for column in set(letters))
                if width * max(map(int, rows)) > MAX_SHEET_CELLS:
                    limit = f"a sheet may span {MAX_SHEET_CELLS:,} cells at most"
                    raise AskGraphError(
                        f"{path}: {limit}; delete any stray cell far from the table"
                    )
