import queue
import threading
import time
from collections.abc import Callable
from typing import Protocol

from ._protocol import Message

Notify = Callable[[Message], None]

CLOSED = "The client is closed."


class Transport(Protocol):
    """Carries MCP 2026-07-28, in which only the client makes requests. Several threads may use it at once."""

    def exchange(self, request: Message, timeout: float, notify: Notify) -> Message:
        """Sends the request once and gives its response. The request's id is also its progress token.

        Raises ``TimeoutError`` after ``timeout`` seconds, which may be infinite. If it ends by any exception,
        one from ``notify`` too, it cancels the request on the server.
        """
        ...

    def close(self) -> None: ...


class Inbox:
    """Hands one request's messages to the thread that made it, so that callbacks and Ctrl-C happen there."""

    def __init__(self) -> None:
        self._items: queue.SimpleQueue[Message | Exception] = queue.SimpleQueue()

    def put(self, item: Message | Exception) -> None:
        self._items.put(item)

    def answer(self, timeout: float, notify: Notify) -> Message:
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            try:
                item = self._items.get(timeout=min(left, threading.TIMEOUT_MAX / 2))
            except queue.Empty:
                continue
            if isinstance(item, Exception):
                raise item
            if "method" not in item:
                return item
            notify(item)
        raise TimeoutError


def start_thread(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, name="toolrack", daemon=True)
    thread.start()
    return thread
