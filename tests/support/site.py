"""A web site on loopback. It is also an HTTP proxy, so it can serve any host name."""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ARTICLE = (
    "<!doctype html><title>Tides</title><article><h1>Tides</h1>"
    + "<p>The moon pulls on the sea, and the sea rises to meet it twice in every day.</p>" * 10
    + "</article>"
)
CHALLENGE = (
    "<!doctype html><title>Just a moment...</title><h1>example.com</h1>"
    "<p>Verifying you are human. This may take a few seconds.</p><script></script>"
)
WECHAT_BLOCK_PAGE = (
    "<!doctype html><title></title><h2>环境异常</h2>"
    "<p>当前环境异常，完成验证后即可继续访问。</p><a href=/verify>去验证</a>"
)
SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'


@dataclass
class Resource:
    body: str | bytes = ARTICLE
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    hang: bool = False
    delay: float = 0


class MockSite:
    """`requests` holds (target, headers). A target is a path, or a whole URL when proxied."""

    def __init__(self):
        self.requests = []
        self.bodies = []
        self._handlers = {}
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda *_: None  # clients disconnect on purpose
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def add_resource(self, target, *args, **kwargs):
        """Publish a Resource at a path or a proxied URL, and return its URL."""
        return self.add_handler(target, lambda headers: Resource(*args, **kwargs))

    def add_handler(self, target, handler):
        """Publish `handler`, a function from request headers to a Resource."""
        self._handlers[target] = handler
        return self.url + target if target.startswith("/") else target

    @property
    def targets(self):
        return [target for target, _ in self.requests]

    def handle_request(self, request):
        self.requests.append((request.path, dict(request.headers)))
        if length := int(request.headers.get("Content-Length", 0)):
            self.bodies.append(request.rfile.read(length))
        handler = self._handlers.get(request.path)
        resource = handler(request.headers) if handler else Resource("<h1>Not here</h1>", 404)
        self._closing.wait(resource.delay)
        body = resource.body.encode() if isinstance(resource.body, str) else resource.body
        if resource.hang and not body:
            self._closing.wait()
        request.send_response(resource.status)
        headers = {"Content-Type": resource.content_type, **resource.headers}
        for name, value in headers.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(body)
        if resource.hang:
            self._closing.wait()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.site.handle_request(self)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def build_meta_refresh(target, seconds=0):
    return f'<meta http-equiv="refresh" content="{seconds}; url={target}">'
