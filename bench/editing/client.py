"""An editor, as far as `darn lsp` can tell."""

from __future__ import annotations

import json
import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Sequence

Message = dict[str, Any]


def position(text: str, offset: int) -> Message:
    line_start = text.rfind("\n", 0, offset) + 1
    return {"line": text.count("\n", 0, offset), "character": offset - line_start}


class Client:
    """Columns count code points, as Python's strings do."""

    def __init__(self, command: Sequence[str], root: Path, settings: Message) -> None:
        self.root = root
        self.texts: dict[str, str] = {}
        self.diagnostics: dict[str, list[Message]] = {}
        self.status: Message = {"state": "idle"}
        self.runs_ended = 0
        self._answers: dict[int, Message] = {}
        self._serial = 0
        self._received = b""
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = self._server.pid
        self.request("initialize", {
            "processId": os.getpid(),
            "rootUri": root.as_uri(),
            "initializationOptions": settings,
            "capabilities": {"general": {"positionEncodings": ["utf-32"]},
                             "experimental": {"darnStatus": True}},
        })
        self.notify("initialized", {})

    def close(self) -> None:
        self._server.communicate()

    def uri(self, file: str) -> str:
        return (self.root / file).as_uri()

    def notify(self, method: str, params: Message) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Message) -> Any:
        self._serial += 1
        serial = self._serial
        self._send({"id": serial, "method": method, "params": params})
        if not self.wait(lambda: serial in self._answers, 30):
            raise TimeoutError(f"{method} got no answer")
        return self._answers.pop(serial)["result"]

    def open(self, file: str) -> None:
        self.texts[file] = (self.root / file).read_bytes().decode()
        self.notify("textDocument/didOpen", {"textDocument": {
            "uri": self.uri(file), "languageId": "", "version": 0, "text": self.texts[file]}})

    def replace(self, file: str, start: int, end: int, new: str) -> None:
        text = self.texts[file]
        self.texts[file] = text[:start] + new + text[end:]
        self._serial += 1
        span = {"start": position(text, start), "end": position(text, end)}
        self.notify("textDocument/didChange", {
            "textDocument": {"uri": self.uri(file), "version": self._serial},
            "contentChanges": [{"range": span, "text": new}]})

    def actions(self, uri: str, span: Message) -> list[Message]:
        found: list[Message] = self.request("textDocument/codeAction", {
            "textDocument": {"uri": uri}, "range": span, "context": {"diagnostics": []}})
        return found

    def fix_marks(self) -> list[tuple[str, Message]]:
        return [(uri, mark) for uri, marks in self.diagnostics.items() for mark in marks
                if mark["code"] == "fix"]

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        """Takes messages until `done` holds, and says whether it did in time."""
        assert self._server.stdout
        deadline = time.monotonic() + seconds
        while not done():
            if self._take_message():
                continue
            left = deadline - time.monotonic()
            if left <= 0 or not select.select([self._server.stdout], [], [], left)[0]:
                return False
            chunk = os.read(self._server.stdout.fileno(), 1 << 16)
            if not chunk:
                raise EOFError("the server has ended")
            self._received += chunk
        return True

    def _send(self, message: Message) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _take_message(self) -> bool:
        header, found, rest = self._received.partition(b"\r\n\r\n")
        size = int(header.split(b":")[1]) if found else 0
        if not found or len(rest) < size:
            return False
        message, self._received = json.loads(rest[:size]), rest[size:]
        method, params = message.get("method"), message.get("params")
        if method is None:
            self._answers[message["id"]] = message
        elif method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params["diagnostics"]
        elif method == "darn/status":
            self.runs_ended += self.status["state"] == "running" and params["state"] != "running"
            self.status = params
        return True
