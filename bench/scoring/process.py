"""Runs programs that may crash, hang, flood their output or leave children."""

import os
import pwd
import re
import resource
import select
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from . import ScoringError

LIMITS = {resource.RLIMIT_FSIZE: 64 << 20, resource.RLIMIT_DATA: 4 << 30, resource.RLIMIT_CORE: 0}


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None after a crash or a hang
    stdout: bytes
    stderr: bytes
    peak_kilobytes: int = 0  # of the process itself, as it was last seen

    def last_words(self) -> str:
        if self.status is None:
            return "it crashed or hung"
        lines = (self.stderr.strip() or self.stdout.strip()).decode(errors="replace").splitlines()
        return lines[-1] if lines else f"exit status {self.status}"


def limit_resources() -> None:
    """Bounds this process and all that it starts."""
    for kind, limit in LIMITS.items():
        _, hard = resource.getrlimit(kind)
        if hard == resource.RLIM_INFINITY or hard > limit:
            resource.setrlimit(kind, (limit, limit))


def run(command: Sequence[str], folder: Path, seconds: float, stdin: bytes = b"",
        variables: Mapping[str, str] | None = None, user: str | None = None) -> Outcome:
    """Only root can give a `user`."""
    # The ceiling keeps `git apply` from taking a repository above the folder as its root.
    environment = {**os.environ, "GIT_CEILING_DIRECTORIES": str(folder.resolve().parent),
                   **(variables or {})}
    if user:
        account = pwd.getpwnam(user)
        environment.update(HOME=account.pw_dir, USER=user, LOGNAME=user)
        command = ["setpriv", f"--reuid={user}", f"--regid={account.pw_gid}", "--init-groups",
                   *command]
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, \
            tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        try:
            child = subprocess.Popen(command, cwd=folder, env=environment, stdin=given, stdout=out,
                                     stderr=err, start_new_session=True)
        except OSError as error:
            raise ScoringError(f"cannot run {command[0]}: {error.strerror}") from error
        status, peak = _finish(child, seconds)
        out.seek(0)
        err.seek(0)
        return Outcome(status if status >= 0 else None, out.read(), err.read(), peak)


def _finish(child: "subprocess.Popen[bytes]", seconds: float) -> tuple[int, int]:
    """The exit status and the peak memory."""
    descriptor = os.pidfd_open(child.pid)
    deadline, peak = time.monotonic() + seconds, 0
    try:
        while time.monotonic() < deadline and not select.select([descriptor], [], [], 0.1)[0]:
            found = re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_bytes())
            peak = int(found[1]) if found else peak
    finally:
        os.close(descriptor)
        # The child is not reaped yet, so its group's id cannot have been reused.
        os.killpg(child.pid, signal.SIGKILL)
    return child.wait(), peak
