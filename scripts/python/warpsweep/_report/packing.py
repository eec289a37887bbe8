"""Stores columns and Plotly in the page, compressed. explorer/columns.js reads them back."""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from .wording import natural


def packed(data: bytes, level: int = 4) -> str:
    return base64.b64encode(gzip.compress(data, level, mtime=0)).decode()


def rounded(cells: pd.Series, digits: int) -> pd.Series:
    """To so many significant digits. The powers of ten are whole numbers, so that 0.3 does not become 0.30000004."""
    shifts = digits - 1 - np.floor(np.log10(cells.abs().clip(1e-15, 1e15)))
    up, down = 10 ** shifts.clip(lower=0), 10 ** (-shifts).clip(lower=0)
    return pd.Series((cells * up / down).round() * down / up)


def packed_column(cells: pd.Series, is_axis: bool) -> dict[str, Any]:
    """The distinct values in their order, and for each row the place of its own. Place 0 is the empty cell."""
    decimals = None
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, values, numeric = cells.cat.codes.to_numpy(), list(cells.cat.categories), False
    elif cells.dtype == float:
        codes, numbers = pd.factorize(cells.to_numpy(), sort=True)
        decimals = next((count for count in range(5) if (numbers.round(count) == numbers).all()), None)
        values, numeric = numbers.tolist(), True
    else:
        texts = [text for text in cells.unique() if text]
        numeric = is_axis and bool(texts) and bool(np.isfinite(pd.to_numeric(texts, errors="coerce")).all())
        values = sorted(texts, key=float) if numeric else sorted(texts, key=natural if is_axis else str)
        codes = pd.Index(values, dtype=object).get_indexer(pd.Index(cells, dtype=object))
    # All lowest bytes come first, and then the next. The higher ones vary little, and so compress well.
    planes = (codes.astype("<i4") + 1).view(np.uint8).reshape(-1, 4).T[: (len(values).bit_length() + 7) // 8]
    return {
        "numeric": numeric,
        "decimals": decimals,
        "values": packed(json.dumps(["", *values], separators=(",", ":")).encode()),
        "codes": packed(planes.tobytes()),
    }
