"""The report as one page that needs no other file, and that may load none."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from importlib import resources
from itertools import groupby

import jinja2
from markupsafe import Markup

from innobench import __version__
from innobench.report import drawing, runs
from innobench.report.document import Chart, Document, Flame
from innobench.report.points import METRICS, ReportContender, ReportPoint
from innobench.report.study import Study
from innobench.units import format_size

_SCRIPTS = ("base.js", "chart.js", "flame.js", "explorer.js", "point.js", "filters.js")


def _asset(name: str) -> str:
    return (resources.files("innobench.report") / "page" / name).read_text(encoding="utf-8")


def _json(data: object) -> Markup:
    """With no `<` in it, no text can end the script element that holds it."""
    return Markup(json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"))


def _rounded(value: float | None) -> float | None:
    """Enough digits for any chart, and too few to show how a processor rounds."""
    return None if value is None else float(f"{value:.7g}")


def _style(contender: ReportContender) -> dict[str, str]:
    return {"label": contender.label, "colour": contender.colour, "marker": contender.marker, "dash": contender.dash}


def _figure(figure: Chart | Flame) -> dict[str, object]:
    if isinstance(figure, Flame):
        return {"title": figure.title, "frames": [[f.name, f.depth, f.start, f.width] for f in figure.frames]}
    lines = [
        {
            "label": line.label,
            "style": _style(line.style),
            "dots": [
                [dot.x, *map(_rounded, (dot.y, dot.low, dot.high)), dot.point.index if dot.point else None]
                for dot in line.dots
            ],
        }
        for line in figure.lines
    ]
    titles = {"title": figure.title, "x": figure.x_title, "y": figure.y_title}
    return {**titles, "categories": figure.categories, "logarithmic": figure.logarithmic, "lines": lines}


def _point(point: ReportPoint) -> dict[str, object]:
    return {
        "index": point.index,
        "experiment": point.experiment.index,
        "contender": point.contender.index,
        "pool": point.pool,
        "threads": point.threads,
        "rate": point.rate,
        "basis": point.basis,
        "gap": point.gap,
        "clipped": [metric for metric in point.means if point.is_clipped(metric)],
        "figures": {
            metric: [_rounded(value) for value in (one.value, one.low, one.high) if value is not None]
            for metric, one in point.means.items()
        },
    }


def _overview(study: Study, raw_places: Sequence[str], figures: Sequence[Chart | Flame]) -> Markup:
    measured = {"tps"} | {metric for point in study.points for metric in point.means}
    experiments = [
        {"scenario": e.name, "workload": e.workload, "title": e.title, "basis": e.basis, "source": e.source.index}
        for e in study.experiments
    ]
    overview = {
        "sources": [{"place": place} for place in raw_places],
        "contenders": [_style(contender) for contender in study.contenders],
        "experiments": experiments,
        "tiers": {point.pool: format_size(point.pool) for point in study.points},
        "metrics": {metric: title for metric, title in METRICS.items() if metric in measured},
        "wideLatencies": drawing.WIDE_LATENCIES,
        "points": [_point(point) for point in study.points],
        "figures": [_figure(figure) for figure in figures],
    }
    return _json(overview)


def _scripts() -> list[str]:
    plotly = (resources.files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    own = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    return [re.sub(r"<(?=/script|!--)", r"\\x3c", script) for script in (plotly, own)]


def _policy(scripts: Sequence[str]) -> str:
    """The browser itself then refuses any request, and any script but these."""
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"


def render(document: Document, study: Study, raw_places: Sequence[str]) -> str:
    figures: list[Chart | Flame] = []

    def keep(figure: Chart | Flame) -> int:
        figures.append(figure)
        return len(figures) - 1

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    scripts = _scripts()
    return environment.get_template("page.html.j2").render(
        document=document,
        parts=[(filtered, list(own)) for filtered, own in groupby(document.sections, lambda one: one.filtered)],
        version=__version__,
        policy=_policy(scripts),
        style=Markup(_asset("page.css")),
        scripts=[Markup(script) for script in scripts],
        runs=_json(runs.describe(study)),
        overview=lambda: _overview(study, raw_places, figures),
        keep=keep,
        kind_of=lambda block: type(block).__name__,
    )
