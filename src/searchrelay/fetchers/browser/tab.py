"""One page load in its own browser context, which shares no cookies or storage with another."""

import asyncio
import time
from contextlib import suppress
from functools import cache
from importlib.resources import files

import msgspec

from searchrelay.common.tasks import cancel_tasks
from searchrelay.fetchers.browser.connection import BrowserConnection, CommandError, Message
from searchrelay.fetchers.browser.interceptor import RequestInterceptor, build_fulfillment
from searchrelay.fetchers.browser.tunnel import WebSocketTunnel
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Response


class Tab:
    """Starts to open in the background when it is constructed.

    `failure` is set if the main frame's request raises, or the tab crashes.
    """

    def __init__(self, connection: BrowserConnection) -> None:
        self.connection = connection
        self.failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._interceptor: RequestInterceptor | None = None
        self._tunnel = WebSocketTunnel()
        self._context: Message | None = None
        self._target_id = self._session_id = self._user_agent = ""
        self._session_ids: set[str] = set()
        self._request_tasks: set[asyncio.Task[None]] = set()
        self._renderer_request_ids: set[str] = set()
        self._last_response_at = time.monotonic()
        self._open_task = asyncio.create_task(self._open_target())
        self._open_task.add_done_callback(self._finish_task)

    @property
    def has_pending_requests(self) -> bool:
        return bool(self._request_tasks or self._renderer_request_ids)

    @property
    def network_active_at(self) -> float:
        """The last monotonic time at which a request was pending."""
        return time.monotonic() if self.has_pending_requests else self._last_response_at

    async def load_url(self, url: str, interceptor: RequestInterceptor, product: str) -> None:
        """Start loading `url`. `product` is appended to the browser's own User-Agent."""
        await asyncio.shield(self._open_task)
        self._interceptor = interceptor
        interceptor.user_agent = f"{self._user_agent} ({product})"
        await self.connection.run_command("Page.navigate", self._session_id, url=url)

    async def wait_for_requests(self, timeout: float) -> None:
        """Wait at most `timeout` seconds for the requests that are being sent now."""
        if self._request_tasks:
            await asyncio.wait(self._request_tasks, timeout=timeout)

    async def call_page_script[T](self, call: str, result_type: type[T]) -> T | None:
        """Call a function of page.js. None if it throws or the page is navigating.

        The page can tamper with the result, so it is validated.
        """
        with suppress(CommandError, msgspec.ValidationError):
            response = await self.connection.run_command(
                "Runtime.evaluate",
                self._session_id,
                expression=f"__searchrelay.{call}",
                returnByValue=True,
            )
            if "exceptionDetails" not in response:
                return msgspec.convert(response["result"].get("value"), result_type)
        return None

    async def set_window_height(self, height: int) -> None:
        with suppress(CommandError):
            await self.connection.run_command(
                "Emulation.setDeviceMetricsOverride",
                self._session_id,
                width=0,  # unchanged
                height=height,
                deviceScaleFactor=0,
                mobile=False,
            )

    def dispose_context(self) -> None:
        """Close the tab without waiting for the browser, so that a hung page cannot delay us."""
        self._tunnel.stop_server()
        if not self._open_task.done():
            # Cancelling it could lose the id of a context that the browser still creates.
            self._open_task.add_done_callback(lambda _: self.dispose_context())
            return
        while self._session_ids:
            del self.connection.handlers[self._session_ids.pop()]
        if self._context:
            self.connection.post_command("Target.disposeBrowserContext", **self._context)
            self._context = None

    async def aclose(self) -> None:
        self.dispose_context()
        await cancel_tasks([*self._request_tasks, *self._tunnel.tasks])

    async def _open_target(self) -> None:
        run_command = self.connection.run_command
        self._user_agent = (await run_command("Browser.getVersion"))["userAgent"]
        tunnel_port = await self._tunnel.start_server()
        context = self._context = await run_command(
            "Target.createBrowserContext",
            proxyServer=f"http://{self.connection.tunnel_host}:{tunnel_port}",
            proxyBypassList="<-loopback>",
        )
        await run_command("Browser.setDownloadBehavior", behavior="deny", **context)
        target = await run_command("Target.createTarget", url="about:blank", **context)
        session = await run_command("Target.attachToTarget", flatten=True, **target)
        self._target_id, self._session_id = target["targetId"], session["sessionId"]
        self._prepare_session(self._session_id)
        # Page.navigate runs in the browser process, and could overtake the renderer's setup.
        await run_command("Page.getFrameTree", self._session_id)

    def _prepare_session(self, session_id: str) -> None:
        """Set up a page, frame or worker. A worker rejects the commands that it has no use for."""
        self._session_ids.add(session_id)
        self.connection.handlers[session_id] = self._handle_event
        commands: dict[str, Message] = {
            "Fetch.enable": {},
            "Inspector.enable": {},
            "Page.enable": {},
            "Page.addScriptToEvaluateOnNewDocument": {"source": _load_page_script()},
            "Network.enable": {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0},
            "Network.setBypassServiceWorker": {"bypass": True},
            "Target.setAutoAttach": {
                "autoAttach": True,
                "waitForDebuggerOnStart": True,
                "flatten": True,
            },
            "Runtime.runIfWaitingForDebugger": {},
        }
        for method, params in commands.items():
            self.connection.post_command(method, session_id, **params)

    def _handle_event(self, session_id: str, method: str, event: Message) -> None:
        interceptor = self._interceptor
        if session_id == self._session_id:
            self._track_renderer_requests(method, event)
        match method:
            case "Fetch.requestPaused" if interceptor and interceptor.is_permitted(event):
                task = asyncio.create_task(self._answer_request(session_id, event, interceptor))
                self._request_tasks.add(task)
                task.add_done_callback(self._finish_task)
            case "Fetch.requestPaused":
                if interceptor:
                    interceptor.record_failure(event)
                self._fail_request(session_id, event)
            case "Network.webSocketCreated" if interceptor:
                self._tunnel.announce_url(event["url"], interceptor)
            case "Target.attachedToTarget":
                self._prepare_session(event["sessionId"])
            case "Page.javascriptDialogOpening":
                self.connection.post_command(
                    "Page.handleJavaScriptDialog", session_id, accept=False
                )
            case "Inspector.targetCrashed" if session_id == self._session_id:
                detail = "The page crashed the browser's tab or exceeded its memory limit."
                self._record_failure(RelayError("unreadable", detail))

    def _track_renderer_requests(self, method: str, event: Message) -> None:
        """A request is pending before it is intercepted, and until the page has its response.

        On a busy machine either step can take longer than the quiet period.
        """
        match method:
            case "Network.requestWillBeSent" if event.get("type") in ("Script", "XHR", "Fetch"):
                if event["loaderId"]:  # a worker's script has none, and ends in another session
                    self._renderer_request_ids.add(event["requestId"])
            case "Network.responseReceived" | "Network.loadingFinished" | "Network.loadingFailed":
                if event["requestId"] in self._renderer_request_ids:
                    self._renderer_request_ids.remove(event["requestId"])
                    self._last_response_at = time.monotonic()
            case "Page.frameNavigated" if "parentId" not in event["frame"]:
                self._renderer_request_ids.clear()

    def _finish_task(self, task: asyncio.Task[None]) -> None:
        self._request_tasks.discard(task)
        self._last_response_at = time.monotonic()
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self._record_failure(error)

    def _record_failure(self, error: Exception) -> None:
        if not self.failure.done():
            self.failure.set_result(error)

    async def _answer_request(
        self, session_id: str, event: Message, interceptor: RequestInterceptor
    ) -> None:
        response: Response | None
        if self._is_main_document(event):
            response = await interceptor.send_document_request(event)
        else:
            response = await interceptor.send_subresource_request(event)
        if response:
            with suppress(CommandError):
                await self.connection.run_command(
                    "Fetch.fulfillRequest",
                    session_id,
                    requestId=event["requestId"],
                    **build_fulfillment(response),
                )
                return
        self._fail_request(session_id, event)

    def _is_main_document(self, event: Message) -> bool:
        return bool(event["resourceType"] == "Document" and event["frameId"] == self._target_id)

    def _fail_request(self, session_id: str, event: Message) -> None:
        self.connection.post_command(
            "Fetch.failRequest",
            session_id,
            requestId=event["requestId"],
            # Aborted keeps the current page, but would withhold a subframe's load event.
            errorReason="Aborted" if self._is_main_document(event) else "BlockedByClient",
        )


@cache
def _load_page_script() -> str:
    paths = (files(__package__) / name for name in ("scrolling.js", "page.js"))
    return "".join(path.read_text(encoding="utf-8") for path in paths)
