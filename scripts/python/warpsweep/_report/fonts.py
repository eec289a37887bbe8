"""Fonts for the letters that the figures' own lacks. A browser finds such fonts itself, but a PNG or a PDF cannot."""

import contextlib
import functools
import logging
import warnings

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


@functools.cache
def _letters_of(font: font_manager.FontProperties) -> frozenset[str]:
    with contextlib.suppress(OSError, RuntimeError, ValueError):  # Matplotlib's list may have a font that is gone.
        file = font_manager.findfont(font, fallback_to_default=False, rebuild_if_missing=False)
        if file.lower().endswith(".ttf"):  # It cannot embed every other kind in a PDF.
            return frozenset(map(chr, font_manager.get_font(file).get_charmap()))
    return frozenset()


def _in_family(font: font_manager.FontProperties, family: str) -> font_manager.FontProperties:
    other = font.copy()
    other.set_family(family)
    return other


def quieten_matplotlib() -> None:
    """Hides its warnings of missing letters, which the report names itself, and of fonts that lack a text's weight."""
    warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")
    logging.getLogger(font_manager.__name__).addFilter(lambda record: "font weight" not in record.getMessage())


class Fallbacks:
    def __init__(self) -> None:
        self.missing: set[str] = set()  # The letters that no font has.
        # Last Resort has a box for every letter.
        names = {font.name for font in font_manager.fontManager.ttflist if not font.name.startswith("Last Resort")}
        self._families = sorted(names, key=lambda name: ("Sans" not in name, name))

    def add_to(self, figure: Figure) -> bool:
        """Returns whether any text has needed another font."""
        changed = [self._add_to_text(text) for text in figure.findobj(Text) if not text.get_text().isascii()]
        return any(changed)

    def _add_to_text(self, text: Text) -> bool:
        font = text.get_fontproperties().copy()
        lacking = set(text.get_text()) - _letters_of(font)
        others = []
        for family in self._families:
            if lacking and (found := lacking & _letters_of(_in_family(font, family))):
                others.append(family)
                lacking -= found
        self.missing |= lacking
        text.set_fontfamily([*font.get_family(), *others])
        return bool(others)
