"""`camfrn bench` and `camfrn soak`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from camfrn_ros.cli.options import Backend, Model, Overwrite, parse_size, require_training
from camfrn_ros.errors import CamfrnError
from camfrn_ros.resources import DEFAULT_MODEL

SIZES = ["480x360", "1242x375", "1280x720", "1920x1080", "3840x2160"]


def bench(
    model: Model = DEFAULT_MODEL,
    backend: Backend = "auto",
    size: Annotated[
        list[str] | None, Option(help="As in 1280x720. Repeatable. [default: 480x360 to 4K]")
    ] = None,
    peers: Annotated[
        bool, Option("--peers", help="Time DeepLabV3+ and the paper's networks at the first size.")
    ] = False,
    onnx: Annotated[
        list[Path] | None, Option(help="Time an ONNX file at the first size. Repeatable.")
    ] = None,
    node: Annotated[
        float | None, Option(min=0.1, help="Time the node, and one that republishes, at this rate.")
    ] = None,
    seconds: Annotated[float, Option(min=0.01, help="The time that each row gets.")] = 3,
    out: Annotated[Path | None, Option("--out", "-o", help="A JSON file to write.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Time a model on this machine."""
    import json
    from contextlib import nullcontext

    import cv2

    from camfrn_ros.evaluation.machine import describe_machine
    from camfrn_ros.evaluation.timing import memory_alone, onnx_call, pipeline_calls, time_in_turns
    from camfrn_ros.inference.pipeline import Pipeline
    from camfrn_ros.node.session import private_session
    from camfrn_ros.recordings.results import claim
    from camfrn_ros.synthesis.drive import Drive

    sizes = {text: parse_size(text) for text in size or SIZES}
    claim([out] if out else [], overwrite=overwrite)
    pipeline, scene = Pipeline.load(model, backend), Drive().frame(Drive.GLARE_TIME).flared
    frames = {text: cv2.resize(scene, sides) for text, sides in sizes.items()}
    first = next(iter(frames.values()))
    graphs: dict[str, Path | bytes] = {path.name: path for path in onnx or ()}
    if peers:
        require_training()
        from camfrn_training.evaluation.peers import peer_graphs

        graphs |= peer_graphs(*first.shape[:2])

    rows = []
    echo(f"{describe_machine()}\n{'':46}   p50 ms   p95 ms   p99 ms       Hz  peak MB")
    with private_session() if node else nullcontext():
        for text, rgb in frames.items():
            calls = pipeline_calls(pipeline, rgb)
            if rgb is first:
                calls |= {name: onnx_call(graph, rgb) for name, graph in graphs.items()}
            timed = time_in_turns(calls, seconds)
            timed["Pipeline"]["memory_mb"] = memory_alone(model, pipeline.backend.name, rgb)
            if node:
                from camfrn_ros.node.timing import time_nodes

                timed |= time_nodes(model, pipeline, rgb, node, seconds)
            for name, figures in timed.items():
                rows.append({"size": text, "what": name} | figures)
                echo(f"{text:>9}  {name:<35}" + "".join(f"{v:9.1f}" for v in figures.values()))
    if out:
        setting = {"machine": describe_machine(), "pipeline": str(pipeline)}
        out.write_text(json.dumps(setting | {"rows": rows}, indent=1))


def soak(
    model: Model = DEFAULT_MODEL,
    backend: Backend = "auto",
    frames: Annotated[int, Option(min=40, help="How many frames to send.")] = 10_000,
) -> None:
    """Run the node under threefold overload, bad frames, size changes and camera restarts."""
    from camfrn_ros.node.session import private_session

    with private_session():
        from camfrn_ros.node.soak import Phase, faults, soak

        phases = []
        echo("".join(f"{name:>11}" for name in Phase._fields))
        for phase in soak(model, backend, frames):
            phases.append(phase)
            echo("".join(f"{round(v) if isinstance(v, float) else v!s:>11}" for v in phase))
    if found := list(faults(phases)):
        raise CamfrnError("; ".join(found))
    echo("the node lived, its memory stayed flat and its latency stayed bounded")
