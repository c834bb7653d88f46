"""The package's exceptions. Each message names its cause, and is fit to show to a user."""


class CamfrnError(Exception):
    """Base of every error that this package raises on purpose."""


class FrameError(CamfrnError, ValueError):
    """One frame cannot be used. The next may be fine."""


class BundleError(CamfrnError):
    """A model bundle is missing, damaged or too new."""


class BackendError(CamfrnError):
    """A backend cannot start or has failed."""


class RecordingError(CamfrnError):
    """An input cannot be read, or an output cannot be written."""


class TrainingError(CamfrnError):
    """A recipe, data set or checkpoint is wrong, or training has diverged."""


def explain(error: Exception) -> str:
    """An error's message on one line. For pydantic's, each wrong field and what is wrong."""
    if hasattr(error, "errors"):
        faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()]
        return "; ".join(f"{field}: {text}" if field else text for field, text in faults)
    return " ".join(str(error).split())
