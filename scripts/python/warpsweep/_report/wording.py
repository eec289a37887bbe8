"""How numbers and lists are written."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TypeVar

T = TypeVar("T")

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float) -> str:
    """Three digits, or all of those before the point."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else f"{value:.3g}"


def power(base: int, exponent: int) -> str:
    return f"{base}{str(exponent).translate(_SUPERSCRIPTS)}"


def duration(microseconds: float) -> str:
    if math.isnan(microseconds):
        return ""
    scale, unit = (1e6, "s") if microseconds >= 999_500 else (1e3, "ms") if microseconds >= 999.5 else (1, "µs")
    return f"{number(microseconds / scale)}\N{NO-BREAK SPACE}{unit}"


def energy(millijoules: float) -> str:
    if math.isnan(millijoules):
        return ""
    scale, unit = (1e3, "J") if millijoules >= 999.5 else (1, "mJ")
    return f"{number(millijoules / scale)}\N{NO-BREAK SPACE}{unit}"


def flops(giga: float) -> str:
    if math.isnan(giga):
        return ""
    scale, unit = (1e3, "TFLOP/s") if giga >= 999.5 else (1, "GFLOP/s")
    return f"{number(giga / scale)}\N{NO-BREAK SPACE}{unit}"


def quantity(by: str) -> str:
    """What a contest goes by."""
    return by if by == "energy" else f"{by} time"


def factor(ratio: float) -> str:
    if math.isnan(ratio):
        return ""
    return (f"{ratio:.2f}" if 0.1 <= ratio < 10 else number(ratio)) + "\N{MULTIPLICATION SIGN}"


def percent(share: float) -> str:
    return "" if math.isnan(share) else f"{share:.1f}%" if share >= 0.1 else "under 0.1%"


def amount(cell: str) -> str:
    """A large power of two as one; any other cell as it is."""
    if cell.isascii() and cell.isdigit() and len(cell) < 21 and cell[0] != "0":
        value = int(cell)
        if value >= 1024 and value.bit_count() == 1:
            return power(2, value.bit_length() - 1)
    return shortened(cell)


def shortened(text: str, most: int = 40) -> str:
    """Keeps both ends, since paths and lists often differ only at one."""
    return text if len(text) <= most else text[: most // 2] + "…" + text[-(most // 2 - 1) :]


def natural(text: str) -> list[Decimal | str]:
    """Sorts 64 before 128, -5 before 3, and 0.25f before 0.5f."""
    parts = re.split(r"((?<![\w.])-?[0-9]+(?:\.[0-9]+)?|[0-9]+)", text)
    return [Decimal(part) if place % 2 else part for place, part in enumerate(parts)]


def axis_name(column: str) -> str:
    return column.removeprefix("param.")


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}" + ("" if count == 1 else "s")


def listed(words: Iterable[str], most: int = 8) -> str:
    items = list(words)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def joined(words: Iterable[str], separator: str = " ") -> str:
    return separator.join(filter(None, words))


def caveats_note(cells: Iterable[str]) -> str:
    """A sentence that names the caveats of the rows on which a figure or a finding rests."""
    found = sorted({part for cell in cells for part in cell.split("; ") if part})
    return f"Caveats of the rows behind this: {listed(found)}." if found else ""


def evenly(items: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spaced, with the last always among them."""
    if len(items) <= most:
        return list(items)
    step = (len(items) - 1) / max(most - 1, 1)
    return [items[round(len(items) - 1 - step * place)] for place in reversed(range(most))]
