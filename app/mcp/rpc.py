"""JSON-RPC's messages and errors."""

from typing import Any, Literal

from pydantic import StrictInt, StrictStr

from app.core.shapes import Shape

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
MISSING_SCOPE = -32000
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022

Json = dict[str, Any]


class Message(Shape):
    """A request, a notification (no id) or a response (no method)."""

    jsonrpc: Literal["2.0"]
    id: StrictInt | StrictStr | None = None
    method: str | None = None
    params: Json | None = None


class RpcError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None, status: int = 200):
        super().__init__(message)
        self.body = {"code": code, "message": message} | ({"data": data} if data else {})
        self.status = status
