"""Puts findings, figures and tables together."""

import base64
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jinja2
import matplotlib

from . import bars, heat, lines, roofline, style, tables
from .explorer import explorer
from .family import families
from .findings import Finding, findings, overall
from .fonts import Fallbacks, quieten_matplotlib
from .importance import importance_chart
from .outline import Outline, outline
from .scripts import scripts
from .study import Study
from .style import Chart
from .wording import listed

# These keep a page under 20 MB and half a minute, whatever was swept.
_MAX_BYTES = 19_000_000  # For the pictures, Plotly and the rows.
_MAX_CURVES = 8
_MAX_FAMILIES = 12


@dataclass(frozen=True)
class Picture:
    address: str  # Holds the image itself.
    title: str
    caption: str


@dataclass(frozen=True)
class Section:
    plugin: str
    descriptions: list[str]
    constants: str
    findings: list[Finding]
    pictures: list[Picture]
    note: str
    winners: tables.Table


class _Printer:
    """Turns charts into pictures, and into files if there is a folder for them."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._names: Counter[str] = Counter()
        self.fonts = Fallbacks()

    def picture(self, chart: Chart, prefix: str) -> Picture:
        svg = io.BytesIO()
        chart.figure.savefig(svg, format="svg", metadata={"Date": None})
        if self._folder:
            if not self.fonts.add_to(chart.figure):
                chart.figure.set_layout_engine("none")  # It is laid out now, which is most of the work.
            name = re.sub(r"[^\w-]+", "_", prefix, flags=re.ASCII)[:80] + "-" + chart.name
            self._names[name] += 1
            name += f"-{self._names[name]}" if self._names[name] > 1 else ""
            chart.figure.savefig(self._folder / f"{name}.png")
            chart.figure.savefig(self._folder / f"{name}.pdf", metadata={"CreationDate": None})
        address = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
        return Picture(address, chart.title, chart.caption)


def render(study: Study, figures: Path | None) -> str:
    style.use()
    quieten_matplotlib()
    printer = _Printer(figures)
    found = families(study)
    outlines = [outline(family, max(2, _MAX_CURVES // len(found))) for family in found]
    sections = [
        _section(study, each, printer if place < _MAX_FAMILIES else None) for place, each in enumerate(outlines)
    ]
    # A description that several plugins share is shown once, at the top of the page.
    told = Counter(text for section in sections for text in section.descriptions)
    chart = bars.speed_ups_chart(outlines)
    speed_ups = chart and printer.picture(chart, "all")
    if letters := listed(sorted(printer.fonts.missing)):
        sys.stderr.write(
            f"warning: the figures in {figures} have boxes for {letters}, since Matplotlib knows no .ttf font with "
            f"them; install one, and remove the lists of fonts in {matplotlib.get_cachedir()}\n"
        )
    code = scripts()
    used = len(code.plotly) + sum(len(picture.address) for section in sections for picture in section.pictures)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html.jinja").render(
        study=study,
        byline=tables.byline(study),
        introduction=[text for text in tables.descriptions(study, study.rows) if told[text] != 1 or len(sections) == 1],
        cautions=overall(study),
        sections=sections,
        speed_ups=speed_ups,
        explorer=explorer(study, found, _MAX_BYTES - used),
        scripts=code,
        untimed=tables.untimed(study),
        origins=[tables.origin(study, source) for source in study.sources],
    )


def _section(study: Study, plan: Outline, printer: _Printer | None) -> Section:
    family = plan.family
    return Section(
        family.plugin,
        tables.descriptions(study, family.rows),
        family.constants(),
        list(findings(plan)),
        [printer.picture(chart, family.plugin) for chart in _charts(plan) if chart] if printer else [],
        plan.note if printer else f"Only the first {_MAX_FAMILIES} plugins have figures.",
        tables.winners(family),
    )


def _charts(plan: Outline) -> Iterator[Chart | None]:
    for curve in plan.curves:
        yield lines.rate_chart(curve)
        yield lines.total_chart(curve)
        yield lines.speed_up_chart(curve)
    yield bars.variants_chart(plan)
    yield roofline.roofline_chart(plan.family)
    for case in plan.close_ups:
        yield bars.transfers_chart(plan.family, case)
        yield heat.heat_chart(plan.family, case)
        if contest := plan.family.first_contest(case):
            yield importance_chart(plan.family, contest)
