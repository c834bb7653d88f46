"""Runs models over a drive, and gathers what the report says."""

from collections.abc import Mapping
from typing import Any

from tqdm import tqdm

from camfrn_ros.evaluation.assessment import Assessment
from camfrn_ros.evaluation.cases import Cases
from camfrn_ros.evaluation.machine import describe_machine
from camfrn_ros.inference.pipeline import Pipeline

FORMAT_VERSION = 1
Pictures = dict[str, list[dict[str, Any]]]


def evaluate(cases: Cases, pipelines: Mapping[str, Pipeline]) -> tuple[dict[str, Any], Pictures]:
    """Return the contents of report.json, and each model's example frames."""
    assessments = [Assessment(name, pipeline) for name, pipeline in pipelines.items()]
    recording, frames = cases.recording, 0
    sizes: dict[str, None] = {}
    for case in tqdm(cases, total=recording.count, unit="frame", disable=None):
        frames += 1
        sizes["{1}x{0}".format(*case.frame.rgb.shape)] = None
        for assessment in assessments:
            assessment.add(case)
    report = {
        "format_version": FORMAT_VERSION,
        "input": {
            # The name alone: a report gets passed around.
            "name": cases.path.absolute().name,
            "kind": recording.kind,
            "topic": recording.topic,
            "sizes": list(sizes),
            "frames": frames,
            "skipped": recording.skipped,
            "frames_with": dict(cases.matched),
            "degradation": cases.degradation,
            "seed": cases.seed,
        },
        "machine": describe_machine(),
        "models": [assessment.summary() for assessment in assessments],
        "live": [],
        "misses": [],
    }
    return report, {assessment.name: assessment.pictures() for assessment in assessments}
