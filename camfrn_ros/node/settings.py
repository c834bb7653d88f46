"""The node's parameters. The parameter file and the manual's table are rendered from here."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from camfrn_ros.imaging.limits import MAX_SIDE
from camfrn_ros.inference.backend import BackendName
from camfrn_ros.resources import DEFAULT_MODEL


def setting(default: Any, description: str, *bounds: float, live: bool = False) -> Any:
    """A live setting acts at once. The others are read when the node is configured."""
    low, high = bounds or (None, None)
    extra: dict[str, Any] = {"live": live}
    return Field(default, description=description, ge=low, le=high, json_schema_extra=extra)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    model: str = setting(DEFAULT_MODEL, "A shipped model's name, or a bundle's folder.")
    backend: BackendName = setting(
        "auto", "auto takes TensorRT where it and a GPU are present. cpu-fp32 never uses INT8."
    )
    threads: int = setting(0, "Threads of the CPU backend. 0 takes every core, up to 8.", 0, 256)
    transport: Literal["raw", "compressed"] = setting(
        "raw", "compressed subscribes to the image topic's /compressed sibling."
    )
    bit_depth: int = setting(
        0, "Bits that the camera fills in 16-bit messages. 0 infers them from the frames.", 0, 16
    )
    width: int = setting(
        0, "The camera's width, to build the engine before going active. 0 if unknown.", 0, MAX_SIDE
    )
    height: int = setting(0, "The camera's height. Set it together with width.", 0, MAX_SIDE)
    autostart: bool = setting(True, "Configure and activate without a lifecycle manager.")
    build_only: bool = setting(False, "Build the engine for width and height, then exit.")
    ignore_unknown: bool = setting(
        False, "Accept parameters that are not the node's, as in stacks with global ones."
    )
    max_age: float = setting(
        0.5, "A result this many seconds past its frame's receipt is dropped.", 0.001, 60, live=True
    )
    silence_timeout: float = setting(
        2.0,
        "Seconds without a frame, or without a change in it, before an error.",
        0.1,
        600,
        live=True,
    )
    hang_timeout: float = setting(
        10.0, "Seconds that one frame may take before the process exits.", 0.1, 600, live=True
    )
    build_timeout: float = setting(
        3600.0,
        "Seconds that an engine build may take before the process exits.",
        1,
        86400,
        live=True,
    )
    blinded_score: float = setting(
        0.9,
        "The mean flare score above which diagnostics call the camera blinded.",
        0,
        1,
        live=True,
    )


# Each setting's default, description, range or choices, and whether it is live.
SCHEMA: dict[str, dict[str, Any]] = Settings.model_json_schema()["properties"]
