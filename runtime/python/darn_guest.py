"""Takes part in a trial of a command that darn does not know. See runtime/c/tools/host.c."""

from __future__ import annotations

import atexit
import fcntl
import os
from typing import TYPE_CHECKING

import darn_wire as wire

if TYPE_CHECKING:
    from darn_switch import Switch


def join(switch: Switch, folder: str) -> None:
    channel = wire.Channel(folder)
    request = channel.read_request(channel.read_header())
    fcntl.fcntl(channel.replies, fcntl.F_SETFL, os.O_APPEND)

    def report() -> None:
        channel.reply(wire.Result(wire.TIMEOUT if switch.is_exhausted else wire.EXIT),
                      0 if switch.has_whole_record() else wire.TRUNCATED, switch.steps_taken(),
                      switch.covered(request), switch.rows)

    channel.reply(wire.Result(wire.EXIT), wire.WAIT, 0, [], [])
    switch.begin(request)
    atexit.register(report)
