"""One tool call to a vendor's hosted MCP server, which is the keyless route of some vendors.

A single POST with no `initialize` is in wide use, though no vendor promises it.
"""

import re

from searchrelay.engines.payload import Json
from searchrelay.engines.requests import Fields, build_post, omit_unset
from searchrelay.engines.responses import ParsedResponse
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request

_RATE_LIMIT_PATTERN = (
    r"(?i)rate.?limit|too many requests|quota|limit (?:reached|exceeded)|daily limit"
)
_INVALID_PARAMS = "-32602"


def build_tool_call(url: str, name: str, arguments: Fields) -> Request:
    params = {"name": name, "arguments": omit_unset(arguments)}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return build_post(url, {"Accept": "application/json, text/event-stream"}, body)


def read_tool_text(response: ParsedResponse) -> str:
    return _get_text(_read_result(response))


def read_tool_json(response: ParsedResponse) -> Json:
    """The result of a tool that answers in JSON, whether as structure or as text."""
    result = _read_result(response)
    text = _get_text(result)
    payload = result["structuredContent"] or Json.parse(text)
    if not isinstance(payload.value, dict):
        raise make_result_error(response, text)
    return payload


def make_result_error(response: ParsedResponse, text: str) -> RelayError:
    """The error for a successful result whose text is not what the tool returns."""
    return response.make_error("rate_limit" if _mentions_rate_limit(text) else "bad_response")


def _read_result(response: ParsedResponse) -> Json:
    message = response.data or _parse_last_event(response.http_response.body)
    result, error = message["result"], message["error"]
    if not error and result["isError"].value is not True:
        return response.require_object(result, "content", "structuredContent")
    text = error["message"].text or _get_text(result)
    # The MCP SDK reports invalid arguments as a tool error that starts with the JSON-RPC code.
    if error["code"].code == _INVALID_PARAMS or text.startswith(f"MCP error {_INVALID_PARAMS}"):
        raise response.make_error("bad_request")
    if _mentions_rate_limit(text):
        raise response.make_error("rate_limit")
    raise response.make_error("unreadable" if response.fetching and not error else "outage")


def _get_text(result: Json) -> str:
    return result["content"].first["text"].text


def _mentions_rate_limit(text: str) -> bool:
    # A failed fetch repeats its URL, which may well hold the same words.
    return bool(re.search(_RATE_LIMIT_PATTERN, re.sub(r"https?://\S+", "", text[:2000])))


def _parse_last_event(stream: bytes) -> Json:
    """The response in an event stream, where notifications may come before it."""
    data: list[bytes] = []
    match = Json()
    # Bytes split only at CR and LF; text would split at U+2028 inside a string as well.
    for line in (*stream.splitlines(), b""):
        if line.startswith(b"data:"):
            data.append(line[5:])
        elif data and not line:
            message = Json.parse(b"\n".join(data))
            match = message if message.has_any("result", "error") else match
            data = []
    return match
