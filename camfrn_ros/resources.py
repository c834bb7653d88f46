"""Finds the bundles, recipes and configuration that ship with the package."""

from pathlib import Path

from camfrn_ros.errors import CamfrnError

DEFAULT_MODEL = "camfrn-rt"
PACKAGE = Path(__file__).resolve().parent
# Where each kind lives in a checkout. Installing copies it to `camfrn_ros/data/<kind>`.
SOURCES = {"models": "models", "recipes": "training/recipes", "config": "config"}


def shipped(kind: str) -> Path:
    """The folder of one kind of resource, in a checkout or an installation."""
    installed = PACKAGE / "data" / kind
    return installed if installed.is_dir() else PACKAGE.parent / SOURCES[kind]


def find_resource(kind: str, name: str | Path, suffix: str, error: type[CamfrnError]) -> Path:
    """Resolve the name of a shipped resource, or else a path."""
    names = sorted(path.name.removesuffix(suffix) for path in shipped(kind).glob(f"*{suffix}"))
    if isinstance(name, str) and name in names:
        return shipped(kind) / f"{name}{suffix}"
    path = Path(name).expanduser()
    if not name or not path.exists():
        raise error(f"{str(name)!r} is neither a path nor one of the {kind}: {', '.join(names)}")
    return path
