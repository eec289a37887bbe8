"""The cells of the CSV that the program writes."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


def restore_texts(rows: DataFrame) -> None:
    """Takes off the apostrophe that keeps a spreadsheet from running a cell such as -O3, and restores backslashes.

    Bytes that cannot be printed stay escaped.
    """
    for name in rows.select_dtypes(exclude=["number", "bool"]).columns:
        texts = (cell for cell in rows[name].unique() if isinstance(cell, str))
        if any(cell.startswith("'") or r"\x5c" in cell for cell in texts):
            rows[name] = rows[name].str.removeprefix("'").str.replace(r"\x5c", "\\", regex=False)
