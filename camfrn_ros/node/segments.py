"""Frees the shared memory of nodes that died.

Fast DDS removes a process's segment only on an orderly exit, so a node that is respawned after each
fault would fill /dev/shm. A process holds a lock on an empty file beside its segment. A node signs
that file, so that a later node removes no other program's segment.
"""

import fcntl
from contextlib import suppress
from pathlib import Path

SHARED = Path("/dev/shm")
LOCK_SUFFIX = "_el"
LOCKS = f"fastrtps_{'[0-9a-f]' * 16}{LOCK_SUFFIX}"
SIGNATURE = b"camfrn_ros"


def locks_of(process: int | str) -> list[Path]:
    files = []
    for descriptor in Path(f"/proc/{process}/fd").iterdir():
        with suppress(FileNotFoundError):
            files.append(descriptor.readlink())
    return [file for file in files if file.match(str(SHARED / LOCKS))]


def segment_of(lock: Path) -> Path:
    return lock.with_name(lock.name.removesuffix(LOCK_SUFFIX))


def reclaim_segments() -> None:
    """Call it once this process has a node, and so a segment."""
    for lock in locks_of("self"):
        with suppress(OSError):
            lock.write_bytes(SIGNATURE)
    for lock in SHARED.glob(LOCKS):
        # It may be alive, another user's, or just gone.
        with suppress(OSError), lock.open("rb") as file:
            if file.read() == SIGNATURE:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                segment_of(lock).unlink(missing_ok=True)
                lock.unlink()
