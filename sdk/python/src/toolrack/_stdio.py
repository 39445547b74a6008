import atexit
import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from shutil import which

from ._errors import CancelledError, ConnectionFailedError
from ._protocol import Message, decode, dig, encode
from ._transport import CLOSED, Inbox, Notify, start_thread

_GRACE_SECONDS = 1
_LOG_BYTES = 2000


class Stdio:
    """A server as a child process. Its process group ends on ``close()`` or at exit, and is never restarted.

    ``command`` is the program and its arguments, and no shell reads it. ``env`` is added to this process's variables.
    """

    def __init__(
        self,
        command: Sequence[str | os.PathLike[str]],
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> None:
        if isinstance(command, str) or not command:
            raise TypeError('command must be a list, such as ["toolrack", "serve"].')
        self._command = [os.fspath(word) for word in command]
        self._env = dict(env or {})
        self._cwd = cwd
        self._lock = threading.Lock()
        self._server: _Server | None = None
        self._closed = False

    def exchange(self, request: Message, timeout: float, notify: Notify) -> Message:
        with self._lock:
            if self._closed:
                raise ConnectionFailedError(CLOSED)
            server = self._server = self._server or _Server(self._spawn())
        return server.exchange(request, timeout, notify)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._server:
            self._server.close()

    def _spawn(self) -> "subprocess.Popen[bytes]":
        program, *args = self._command
        if sys.platform == "win32":  # npm installs a command as NAME.cmd, which Popen does not look for.
            program = which(program) or program
        pipe = subprocess.PIPE
        try:
            # A session of its own: Ctrl-C cancels a call and spares the server, and the whole group can be ended.
            return subprocess.Popen(
                [program, *args],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=self._cwd,
                env={**os.environ, **self._env},
                start_new_session=True,
            )
        except OSError as error:
            raise ConnectionFailedError(f'The server "{program}" could not be started: {error}') from error


class _Server:
    """Each pipe has a thread, so that no caller blocks on one, and a full one never stalls the server."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._inboxes: dict[str, Inbox] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._log = b""
        self._ending: str | None = None
        self._stopping = threading.Event()
        self._pumps = [start_thread(work) for work in (self._write, self._read, self._read_log, self._watch)]
        self._supervisor = start_thread(self._supervise)
        atexit.register(self.close)

    def exchange(self, request: Message, timeout: float, notify: Notify) -> Message:
        if os.getpid() != self._owner:
            raise ConnectionFailedError("This server belongs to the process before the fork. Make a new client.")
        request_id, line, inbox = request["id"], encode(request), Inbox()
        with self._lock:
            if self._ending:
                raise ConnectionFailedError(self._ending)
            self._inboxes[request_id] = inbox
        try:
            self._outbox.put(line)
            return inbox.answer(timeout, notify)
        except BaseException:
            self._cancel(request_id)
            raise
        finally:
            with self._lock:
                del self._inboxes[request_id]

    def close(self) -> None:
        if os.getpid() != self._owner:
            return
        atexit.unregister(self.close)
        with self._lock:
            self._ending = self._ending or CLOSED
            for request_id, inbox in self._inboxes.items():
                self._cancel(request_id)
                inbox.put(CancelledError(CLOSED))
        self._stopping.set()
        self._supervisor.join()

    def _cancel(self, request_id: str) -> None:
        self._outbox.put(
            encode({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}})
        )

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            while (line := self._outbox.get()) is not None:
                pipe.write(line + b"\n")
                pipe.flush()
        self._stopping.set()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for line in pipe:
                # A banner with no newline may stand before a message.
                message = decode(line[max(line.find(b'{"'), 0) :])
                if message is None:
                    self._note(line)
                    continue
                key = dig(message, "params", "progressToken") if "method" in message else message.get("id")
                if inbox := self._inboxes.get(str(key)):
                    inbox.put(message)
        self._stopping.set()

    def _read_log(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            while chunk := os.read(pipe.fileno(), 65_536):
                self._note(chunk)

    def _note(self, chunk: bytes) -> None:
        with self._lock:
            self._log = (self._log + chunk)[-_LOG_BYTES:]

    def _watch(self) -> None:
        self._process.wait()
        self._stopping.set()

    def _supervise(self) -> None:
        """Closes standard input, then sends SIGTERM, then SIGKILL, with a moment's grace after each."""
        self._stopping.wait()
        self._outbox.put(None)
        for force in (False, True):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            self._signal(force)
        code = self._process.wait()
        for pump in self._pumps:
            pump.join(_GRACE_SECONDS)
        how = f"It exited with code {code}." if code >= 0 else f"It was ended by signal {-code}."
        log = self._log.decode(errors="replace").strip()
        with self._lock:
            self._ending = f"The server is not running. {how}" + (log and f"\nThe end of its stderr:\n{log}")
            for inbox in self._inboxes.values():
                inbox.put(ConnectionFailedError(self._ending))

    def _signal(self, force: bool) -> None:
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL if force else signal.SIGTERM)
