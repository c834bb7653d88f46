"""Runs the `camfrn` command."""

import contextlib
import io
import subprocess
import sys

from camfrn_ros.cli import app

COMMAND = [sys.executable, "-m", "camfrn_ros.cli"]


def camfrn(*arguments):
    """In this process, which is quick. Errors are raised. Returns what was printed."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = app([str(each) for each in arguments], standalone_mode=False)
    assert not status, printed.getvalue()
    return printed.getvalue()


def camfrn_process(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
