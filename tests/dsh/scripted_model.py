"""A model on loopback that makes the tool calls it is given, in either of dsh's two protocols."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FINAL_ANSWER = "The script is over."


class ScriptedModel:
    """Each step is `(tool, arguments)`, or a function from the results so far to one.

    A function is asked again until it returns None. `results` holds the text of each tool result
    as the model first saw it; `system` and `tools` are what the last request offered.
    `official_searches` counts calls to the host's built-in search, which are refused.
    """

    def __init__(self, *steps):
        self.steps = list(steps)
        self.results = []
        self.system = ""
        self.tools = {}
        self.official_searches = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def get_next_call(self, request):
        if not request.get("tools"):
            return None  # the host is asking for the session's title
        messages = request["messages"]
        self.system = _extract_text(request.get("system") or messages[0]["content"])
        self.tools = {(t := tool.get("function", tool))["name"]: t for tool in request["tools"]}
        self.results += list(_iter_tool_results(messages))[len(self.results) :]
        while self.steps:
            if not callable(self.steps[0]):
                return self.steps.pop(0)
            if call := self.steps[0](self.results):
                return call
            self.steps.pop(0)
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path.startswith("/official-search"):
            model.official_searches += 1
            self.send_error(400)
            return
        call = model.get_next_call(request)
        events = (
            _build_chat_events if self.path.endswith("/chat/completions") else _build_message_events
        )
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(events(call, f"call_{len(model.results)}")).encode())

    def log_message(self, *_):
        pass


def _extract_text(content):
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)


def _iter_tool_results(messages):
    for message in messages:
        if message["role"] == "tool":
            yield _extract_text(message["content"])
        elif isinstance(message.get("content"), list):
            yield from (
                _extract_text(b["content"]) for b in message["content"] if "tool_use_id" in b
            )


def _build_chat_events(call, call_id):
    choice = {"index": 0, "delta": {"content": FINAL_ANSWER}, "finish_reason": "stop"}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        calls = [{"index": 0, "id": call_id, "type": "function", "function": function}]
        choice |= {"delta": {"tool_calls": calls}, "finish_reason": "tool_calls"}
    return [f"data: {json.dumps({'choices': [choice]})}\n\n", "data: [DONE]\n\n"]


def _build_message_events(call, call_id):
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": FINAL_ANSWER}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = {
        "message_start": {"message": {"usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if call else "end_turn"}},
        "message_stop": {},
    }
    return [f"event: {k}\ndata: {json.dumps({'type': k, **v})}\n\n" for k, v in events.items()]
