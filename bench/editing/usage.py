"""What a process and its descendants hold."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MIB = 1 << 20


class Usage(NamedTuple):
    """Memory is the proportional set size, so that shared pages count once."""

    own_mib: float  # darn's processes
    all_mib: float  # with the project's test runners and compilers
    processes: int
    descriptors: int  # of darn's processes
    scratch_mib: float


def family(pid: int) -> list[int]:
    found = [pid]
    for member in found:
        with suppress(OSError):
            for children in Path(f"/proc/{member}/task").glob("*/children"):
                found.extend(int(child) for child in children.read_text().split())
    return found


def is_working(pid: int) -> bool:
    """Whether any thread of the family is running, or waiting for a core."""
    for member in family(pid):
        with suppress(OSError):
            for stat in Path(f"/proc/{member}/task").glob("*/stat"):
                if stat.read_text().rpartition(")")[2].split()[0] in "RD":
                    return True
    return False


def _memory(pid: int) -> int:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) << 10 for line in lines if line.startswith("Pss:"))


def _memory_file_systems(pid: int, scratch: Path) -> dict[int, int]:
    """The bytes in each one that is mounted for the process beneath `scratch`, by device."""
    used = {}
    for line in Path(f"/proc/{pid}/mounts").read_text().splitlines():
        _, place, kind = line.split()[:3]
        if kind == "tmpfs" and place.startswith(str(scratch)):
            seen = f"/proc/{pid}/root{place}"
            space = os.statvfs(seen)
            used[os.stat(seen).st_dev] = (space.f_blocks - space.f_bfree) * space.f_frsize
    return used


def measure(pid: int, scratch: Path) -> Usage:
    program = os.readlink(f"/proc/{pid}/exe")
    members = family(pid)
    own = total = descriptors = on_disk = 0
    in_memory: dict[int, int] = {}
    for member in members:
        with suppress(OSError):  # it has ended meanwhile
            memory = _memory(member)
            total += memory
            if os.readlink(f"/proc/{member}/exe") == program:
                own += memory
                descriptors += len(os.listdir(f"/proc/{member}/fd"))
                in_memory.update(_memory_file_systems(member, scratch))
    for folder, _, names in os.walk(scratch):
        for name in names:
            with suppress(OSError):
                on_disk += os.lstat(os.path.join(folder, name)).st_size
    return Usage(own / MIB, total / MIB, len(members), descriptors,
                 (on_disk + sum(in_memory.values())) / MIB)
