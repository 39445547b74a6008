"""Call the tools of ``toolrack serve``, over stdio or HTTP."""

from ._client import Client, Task
from ._errors import (
    CallTimeoutError,
    CancelledError,
    ConnectionFailedError,
    DeniedError,
    FailedError,
    InvalidArgumentsError,
    InvalidOutputError,
    LimitError,
    ProtocolError,
    ToolrackError,
    UnauthorizedError,
    UnknownToolError,
)
from ._http import Http
from ._protocol import VERSION as __version__
from ._stdio import Stdio
from ._transport import Transport
from ._values import ApprovalRequest, Decision, Output, Progress, Refusal, Tool

__all__ = [
    "ApprovalRequest",
    "CallTimeoutError",
    "CancelledError",
    "Client",
    "ConnectionFailedError",
    "Decision",
    "DeniedError",
    "FailedError",
    "Http",
    "InvalidArgumentsError",
    "InvalidOutputError",
    "LimitError",
    "Output",
    "Progress",
    "ProtocolError",
    "Refusal",
    "Stdio",
    "Task",
    "Tool",
    "ToolrackError",
    "Transport",
    "UnauthorizedError",
    "UnknownToolError",
    "__version__",
]
