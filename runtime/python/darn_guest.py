"""Takes part in a trial of a command that darn does not know. See runtime/c/tools/host.c."""

from __future__ import annotations

import atexit
import os
from typing import TYPE_CHECKING

import darn_wire as wire

if TYPE_CHECKING:
    from darn_switch import Switch


def join(switch: Switch, folder: str) -> None:
    channel = wire.Channel(folder)
    request = channel.read_request(channel.read_header())

    def report() -> None:
        os.lseek(channel.replies, 0, os.SEEK_END)
        channel.reply(wire.Result(wire.TIMEOUT if switch.is_exhausted else wire.EXIT),
                      0 if switch.has_whole_record() else wire.TRUNCATED, switch.steps_taken(),
                      switch.covered(request), switch.rows)

    switch.begin(request)
    atexit.register(report)
