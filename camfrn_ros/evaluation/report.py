"""Writes an evaluation as JSON, and as one HTML file that needs nothing else."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from camfrn_ros.atomic import replacing
from camfrn_ros.evaluation.evaluate import Pictures
from camfrn_ros.evaluation.figures import FIGURES

JSON_FILE, HTML_FILE = "report.json", "report.html"
PLOT_WIDTH, PLOT_HEIGHT, TICKS = 900, 150, 5
Points = Sequence[tuple[float, float]]


def ticks(highest: float) -> list[float]:
    """Round values from 0 that reach `highest`."""
    rough = max(highest, 0.1) / TICKS
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return [n * step for n in range(max(math.ceil(highest / step), 1) + 1)]


def chart(lines: Mapping[str, Points], least_top: float = 0) -> dict[str, Any] | None:
    """The lines and the axes' ticks, in the plot's own coordinates."""
    if not lines:
        return None
    across, up = zip(*(point for points in lines.values() for point in points), strict=True)
    longest, levels = max(*across, 0.1), ticks(max(*up, least_top))
    x, y = PLOT_WIDTH / longest, PLOT_HEIGHT / levels[-1]
    return {
        "lines": {
            name: " ".join(
                f"{time * x:.1f},{PLOT_HEIGHT - value * y:.1f}" for time, value in points
            )
            for name, points in lines.items()
        },
        "across": [(time * x, f"{time:g} s") for time in ticks(longest) if time <= longest],
        "up": [(PLOT_HEIGHT - level * y, f"{level:g}") for level in levels],
    }


def render(report: Mapping[str, Any], pictures: Pictures) -> str:
    def lines(entries: str, series: str) -> dict[str, Points]:
        timelines = {each["name"]: each["timeline"] for each in report[entries]}
        return {name: found[series] for name, found in timelines.items() if series in found}

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html.j2").render(
        report,
        pictures=pictures,
        figures=FIGURES,
        plot={"width": PLOT_WIDTH, "height": PLOT_HEIGHT},
        flare_chart=chart(lines("models", "flare_score"), 1),
        change_chart=chart(lines("models", "change"), 1),
        latency_chart=chart(lines("models", "latency_ms") | lines("live", "latency_ms")),
    )


def write_report(out: Path, report: Mapping[str, Any], pictures: Pictures) -> None:
    texts = {JSON_FILE: json.dumps(report, indent=1), HTML_FILE: render(report, pictures)}
    for name, text in texts.items():
        with replacing(out / name) as scratch:
            # A file's name need not be valid Unicode.
            scratch.write_text(text, encoding="utf-8", errors="replace")
