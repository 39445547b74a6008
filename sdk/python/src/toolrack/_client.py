import builtins
import contextlib
import json
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ._errors import CallTimeoutError, ConnectionFailedError, ProtocolError, ToolrackError
from ._protocol import Message, approval_in, dig, elicit_result_of, meta_of, output_of, result_of, tools_of
from ._transport import Transport
from ._values import ApprovalRequest, Decision, Output, Progress, Tool

Approver = Callable[[ApprovalRequest], Decision]
ProgressListener = Callable[[Progress], object]
_Client = TypeVar("_Client", bound="Client")

_WITHDRAWAL_SECONDS = 2


class Client:
    """A client of ``toolrack serve``, which threads may share. Nothing starts until the first request.

    ``timeout`` is in seconds, cancels the call on the server, and leaves out the wait for ``approve``.
    Without ``approve``, whatever needs approval is refused. Callbacks run in the thread that made the call.
    """

    def __init__(self, transport: Transport, *, timeout: float = 600, approve: Approver | None = None) -> None:
        self._transport = transport
        self._timeout = timeout
        self._approve = approve

    def list(self, *, timeout: float | None = None) -> builtins.list[Tool]:
        return tools_of(_Call(self._transport, "tools/list", {}, self._seconds(timeout)).run())

    def invoke(
        self,
        name: str,
        args: Mapping[str, Any] | None = None,
        *,
        timeout: float | None = None,
        approve: Approver | None = None,
        on_progress: ProgressListener | None = None,
        task: str | None = None,
    ) -> Output:
        """Runs one tool, in the child task with the id ``task`` if given. A failure raises a ``ToolrackError``."""
        if not isinstance(args, Mapping | None):
            raise TypeError(f'The arguments of "{name}" must be a mapping.')
        # A copy, so that a repeat after an approval says the same.
        params = {"name": name, "arguments": json.loads(json.dumps(dict(args or {}), allow_nan=False))}
        call = _Call(
            self._transport, "tools/call", params, self._seconds(timeout), approve or self._approve, on_progress, task
        )
        return output_of(call.run())

    def new_task(self, mode: str, message: str, *, todos: str | None = None, task: str | None = None) -> "Task":
        """Calls the server's ``new_task``."""
        brief = {"mode": mode, "message": message} | ({} if todos is None else {"todos": todos})
        task_id = dig(self.invoke("new_task", brief, task=task).structured_content, "taskId")
        if not isinstance(task_id, str):
            raise ProtocolError("The server's new_task gave no task id.")
        return Task(self, task_id)

    def close(self) -> None:
        """Cancels the calls in flight and closes the transport."""
        self._transport.close()

    def __enter__(self: _Client) -> _Client:  # noqa: PYI019 (Self needs 3.11)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _seconds(self, timeout: float | None) -> float:
        seconds = self._timeout if timeout is None else timeout
        if not seconds > 0:
            raise ValueError("timeout must be above zero.")
        return seconds


@dataclass(frozen=True)
class Task:
    """A child task on the server, with its own mode and shell sessions."""

    client: Client
    id: str

    def invoke(
        self,
        name: str,
        args: Mapping[str, Any] | None = None,
        *,
        timeout: float | None = None,
        approve: Approver | None = None,
        on_progress: ProgressListener | None = None,
    ) -> Output:
        return self.client.invoke(name, args, timeout=timeout, approve=approve, on_progress=on_progress, task=self.id)


@dataclass(frozen=True)
class _Call:
    """One request, from its first sending through its approvals to its result."""

    transport: Transport
    method: str
    params: Message
    timeout: float
    approve: Approver | None = None
    on_progress: ProgressListener | None = None
    task: str | None = None

    def run(self, asked: Message | None = None) -> Message:
        left = self.timeout
        while True:
            try:
                answers = self._answers(asked) if asked else {}
            except BaseException:
                # A call that has begun holds its turn on the server until it is answered.
                with contextlib.suppress(ToolrackError):
                    replace(self, approve=_deny, on_progress=None, timeout=_WITHDRAWAL_SECONDS).run(asked)
                raise
            began = time.monotonic()
            asked = self._round(answers, left)
            if asked.get("resultType") != "input_required":
                return asked
            left -= time.monotonic() - began

    def _answers(self, asked: Message) -> Message:
        responses = {}
        for key, input_request in asked.get("inputRequests", {}).items():
            request = approval_in(input_request)
            responses[key] = elicit_result_of(self.approve(request) if request and self.approve else "deny")
        state = {"requestState": asked["requestState"]} if "requestState" in asked else {}
        return {"inputResponses": responses, **state}

    def _round(self, answers: Message, left: float) -> Message:
        request_id = str(uuid.uuid4())
        token = request_id if self.on_progress else None
        meta = meta_of(can_be_asked=self.approve is not None, task=self.task, progress_token=token)
        params = {**self.params, **answers, "_meta": meta}
        listening = False

        def notify(notification: Message) -> None:
            nonlocal listening
            if self.on_progress and notification.get("method") == "notifications/progress":
                news, listening = notification["params"], True
                self.on_progress(Progress(news["progress"], news.get("total"), news.get("message")))
                listening = False

        try:
            request = {"jsonrpc": "2.0", "id": request_id, "method": self.method, "params": params}
            return result_of(self.transport.exchange(request, left, notify))
        except OSError as error:
            if listening or isinstance(error, ToolrackError):
                raise
            if isinstance(error, TimeoutError):
                raise CallTimeoutError(
                    f"No answer came within {self.timeout:g} s, so the call was cancelled. "
                    "Check its effects before you repeat it."
                ) from None
            raise ConnectionFailedError(str(error)) from error


def _deny(_: ApprovalRequest) -> Decision:
    return "deny"
