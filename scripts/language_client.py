"""A small client of `shadergen lsp`. The tests and the benchmark share it."""

import json
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any


class Client:
    def __init__(self, capabilities: Any = None) -> None:
        command = [sys.executable, "-m", "shadergen", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # By URI, the parameters of the last diagnostics.
        self.published: dict[str, Any] = {}
        self._messages: queue.Queue[Any] = queue.Queue()
        self._numbers, self._versions = count(1), dict[str, int]()
        threading.Thread(target=self._listen, daemon=True).start()
        self.ask("initialize", processId=None, rootUri=None, capabilities=capabilities or {})
        self.tell("initialized")

    def _listen(self) -> None:
        output = self.process.stdout
        assert output
        while header := output.readline():
            while output.readline().strip():
                pass
            self._messages.put(json.loads(output.read(int(header.split(b":")[1]))))

    def _send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self) -> Any:
        message = self._messages.get(timeout=60)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        return message

    def tell(self, method: str, **params: Any) -> None:
        self._send(method=method, params=params)

    def ask(self, method: str, **params: Any) -> Any:
        self._send(id=(number := next(self._numbers)), method=method, params=params or None)
        while (message := self._receive()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def write(self, path: Path | str, text: str) -> None:
        """Open a file or a URI with this text, or change its text."""
        uri = path.as_uri() if isinstance(path, Path) else path
        self._versions[uri] = version = self._versions.get(uri, 0) + 1
        document = {"uri": uri, "version": version}
        self.published.pop(uri, None)
        if version == 1:
            opened = document | {"languageId": "glsl", "text": text}
            self.tell("textDocument/didOpen", textDocument=opened)
        else:
            changes = [{"text": text}]
            self.tell("textDocument/didChange", textDocument=document, contentChanges=changes)

    def close(self, path: Path) -> None:
        del self._versions[path.as_uri()]
        self.tell("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def diagnostics(self, path: Path | str, until: Callable[[Any], object] = lambda _: True) -> Any:
        """Wait for the diagnostics of a file's latest text, and then `until` they are as wanted."""
        uri = path.as_uri() if isinstance(path, Path) else path
        while True:
            last = self.published.get(uri)
            if (
                last
                and last.get("version") == self._versions.get(uri)
                and until(last["diagnostics"])
            ):
                return last["diagnostics"]
            self._receive()

    def at(self, method: str, path: Path, line: int, character: int, **more: Any) -> Any:
        place = {"line": line, "character": character}
        document = {"uri": path.as_uri()}
        return self.ask(f"textDocument/{method}", textDocument=document, position=place, **more)

    def stop(self) -> int:
        self.ask("shutdown")
        self._send(method="exit")
        with self.process:
            return self.process.wait(timeout=10)
