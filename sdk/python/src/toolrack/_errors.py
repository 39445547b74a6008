from collections.abc import Sequence
from typing import Any


class ToolrackError(Exception):
    """Any failure of a request. A kind that this version does not know arrives as this class itself."""

    kind: str = "failed"
    content: Sequence[dict[str, Any]] = ()
    """Blocks that came with the failure beside its message, such as a screenshot."""


class UnknownToolError(ToolrackError):
    """The server has no such tool for this caller."""

    kind = "unknown-tool"


class InvalidArgumentsError(ToolrackError):
    """The arguments break the tool's schema, so nothing ran."""

    kind = "invalid-arguments"


class InvalidOutputError(ToolrackError):
    """The tool ran, and its result breaks its own schema."""

    kind = "invalid-output"


class DeniedError(ToolrackError):
    """A policy, a mode or the user refused the call."""

    kind = "denied"


class CallTimeoutError(ToolrackError, TimeoutError):
    """The client's or the tool's time ran out, and the call was cancelled."""

    kind = "timeout"


class CancelledError(ToolrackError):
    """The call was stopped before it finished."""

    kind = "cancelled"


class LimitError(ToolrackError):
    """The call is past a limit of size, depth or number."""

    kind = "limit"


class FailedError(ToolrackError):
    """The tool ran and failed."""

    kind = "failed"


class ConnectionFailedError(ToolrackError, ConnectionError):
    """The server could not be reached, or went away. The call may have taken effect."""

    kind = "connection"


class UnauthorizedError(ToolrackError):
    """The server refused the token or the address."""

    kind = "unauthorized"


class ProtocolError(ToolrackError):
    """The server did not understand the request, or its answer was not understood."""

    kind = "protocol"


_BY_KIND = {each.kind: each for each in ToolrackError.__subclasses__()}


def error_of(kind: str, message: str, content: Sequence[dict[str, Any]] = ()) -> ToolrackError:
    error = _BY_KIND.get(kind, ToolrackError)(message)
    error.kind, error.content = kind, content
    return error
