"""The page's JavaScript: Plotly, from its Python package, and the files of explorer/."""

import base64
import hashlib
from dataclasses import dataclass
from pathlib import Path

from plotly.offline import get_plotlyjs

from .packing import packed

_FILES = ["columns", "filters", "scales", "chart", "scatter", "parallel", "table", "scope", "main"]


@dataclass(frozen=True)
class Scripts:
    plotly: str  # Packed. explorer/main.js unpacks and runs it.
    own: str
    allowed: str  # For the page's content security policy, which lets no other script run.


def scripts() -> Scripts:
    folder = Path(__file__).parent / "explorer"
    own = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _FILES)
    plotly = get_plotlyjs().encode()
    hashes = (base64.b64encode(hashlib.sha256(code).digest()).decode() for code in (own.encode(), plotly))
    return Scripts(packed(plotly, level=6), own, " ".join(f"'sha256-{each}'" for each in hashes))
