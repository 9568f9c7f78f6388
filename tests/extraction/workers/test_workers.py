import asyncio
import os
import subprocess
import sys
import textwrap
from contextlib import aclosing, suppress
from pathlib import Path

import psutil
import pytest

from searchrelay.extraction.workers import protocol, scheduler
from searchrelay.extraction.workers.pool import MAX_WORKERS, WorkerPool
from searchrelay.fetchers import loader
from tests.extraction.formats.pdfs import make_pdf
from tests.support.awaiting import await_error, wait_until
from tests.support.site import ARTICLE

WAIT_TIMEOUT = 60
# A small body that takes minutes: PDFium parses the shared stream again for every page.
SLOW_PDF = make_pdf(b"q Q " * 5_000_000, copies=1_000)


def list_workers(parent=None):
    workers = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            if "searchrelay.extraction.workers.worker" in " ".join(child.cmdline()):
                workers.append(child)
    return workers


def has_exited(process):
    try:
        # A process cannot be reaped until its last thread has exited.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


async def wait_for_busy_workers(count=1, parent=None):
    """Wait for workers whose CPU time exceeds that of startup."""

    def get_busy_workers():
        busy = [worker for worker in list_workers(parent) if worker.cpu_times().user > 0.7]
        return len(busy) >= count and busy

    return await wait_until(get_busy_workers, WAIT_TIMEOUT)


@pytest.fixture
def slow_url(site):
    return site.add_resource("/slow", SLOW_PDF, 200, "application/pdf")


async def test_worker_is_reused_and_reaped_on_close(site, http_fetcher, fetch_page):
    for _ in range(3):
        await fetch_page(site.add_resource("/"))
    (worker,) = list_workers()
    await http_fetcher.aclose()
    assert not worker.is_running()


async def test_worker_starts_while_page_downloads(site, fetch_page):
    task = asyncio.create_task(fetch_page(site.add_resource("/", "", hang=True)))
    await wait_until(list_workers, WAIT_TIMEOUT)
    assert not task.done()
    task.cancel()


async def test_prestart_starts_requested_count_up_to_limit():
    async with aclosing(WorkerPool()) as pool:
        for count, expected in ((2, 2), (1, 2), (MAX_WORKERS + 1, MAX_WORKERS)):
            pool.prestart_worker(count)
            assert len(list_workers()) == expected


async def test_running_worker_is_preferred_to_prestarted_ones():
    job = protocol.ConversionJob(
        url="", content_type="text/plain", full=False, timeout=60, max_memory_bytes=10**9
    )
    async with aclosing(WorkerPool()) as pool:
        await pool.run_job(job, b"first")
        running = list_workers()
        pool.prestart_worker(3)
        prestarted = set(list_workers()).difference(running)
        assert len(prestarted) == 2
        for worker in prestarted:
            worker.suspend()
        document = await asyncio.wait_for(pool.run_job(job, b"second"), WAIT_TIMEOUT / 3)
    assert document.page.content == "second"


async def test_concurrent_jobs_get_their_own_results(site, fetch_page):
    urls = [site.add_resource(f"/{n}", f"text {n}", 200, "text/plain") for n in range(20)]
    pages = await asyncio.gather(*map(fetch_page, urls))
    assert [page.content for page in pages] == [f"text {n}" for n in range(20)]
    assert len(list_workers()) <= MAX_WORKERS


@pytest.mark.parametrize("slow_count", [MAX_WORKERS - 1, MAX_WORKERS + 1])
async def test_slow_jobs_do_not_block_600_kb_page(
    site, http_fetcher, fetch_page, slow_url, slow_count, monkeypatch
):
    monkeypatch.setattr(scheduler, "TIME_SLICE", 0.5)
    slow_tasks = [asyncio.create_task(fetch_page(slow_url)) for _ in range(slow_count)]
    busy = await wait_for_busy_workers(MAX_WORKERS - 1)
    page = await fetch_page(site.add_resource("/", ARTICLE.ljust(600_000)))
    assert page.title == "Tides"
    assert not any(task.done() for task in slow_tasks)

    await http_fetcher.aclose()
    assert {(await await_error(task)).kind for task in slow_tasks} == {"unreadable"}
    assert not any(worker.is_running() for worker in busy)


async def test_deadline_kills_worker(site, fetch_page):
    url = site.add_resource("/")
    await fetch_page(url)
    (worker,) = list_workers()
    worker.suspend()  # a slow conversion could stop by itself, just before its deadline
    assert (await await_error(fetch_page(url, deadline=2))).kind == "timeout"
    await wait_until(lambda: not worker.is_running(), protocol.IDLE_TIMEOUT / 2)
    assert (await fetch_page(url)).title == "Tides"


async def test_cancellation_kills_worker(site, fetch_page, slow_url):
    task = asyncio.create_task(fetch_page(slow_url))
    (worker,) = await wait_for_busy_workers()
    task.cancel()
    await wait_until(lambda: not worker.is_running(), WAIT_TIMEOUT)
    assert task.cancelled()
    assert (await fetch_page(site.add_resource("/"))).title == "Tides"


async def test_killed_busy_worker_fails_only_its_own_job(site, fetch_page, slow_url):
    task = asyncio.create_task(fetch_page(slow_url))
    (worker,) = await wait_for_busy_workers()
    worker.kill()
    assert (await await_error(task)).kind == "unreadable"
    assert (await fetch_page(site.add_resource("/"))).title == "Tides"


async def test_killed_idle_worker_fails_no_job(site, fetch_page):
    await fetch_page(site.add_resource("/"))
    (worker,) = list_workers()
    worker.kill()
    await wait_until(lambda: has_exited(worker), WAIT_TIMEOUT)
    assert (await fetch_page(site.add_resource("/"))).title == "Tides"


async def test_page_over_memory_limit_is_too_large(site, fetch_page, monkeypatch):
    monkeypatch.setattr(loader, "MAX_WORKER_MEMORY_BYTES", 200_000_000)
    bomb = make_pdf(b"BT /L 1 Tf " + b"(a) Tj " * 5_000_000)
    error = await await_error(fetch_page(site.add_resource("/bomb", bomb, 200, "application/pdf")))
    assert (error.kind, "memory" in error.message) == ("too_large", True)
    assert (await fetch_page(site.add_resource("/"))).title == "Tides"


async def test_idle_worker_exits(site, fetch_page, monkeypatch):
    monkeypatch.setattr(protocol, "IDLE_TIMEOUT", 0.5)
    await fetch_page(site.add_resource("/"))
    await wait_until(lambda: not list_workers(), WAIT_TIMEOUT)


async def test_worker_inherits_no_keys(site, fetch_page, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-secret")
    await fetch_page(site.add_resource("/"))
    assert "secret" not in str(list_workers()[0].environ())


async def test_non_ascii_content_type_is_accepted(site, fetch_page):
    assert (
        await fetch_page(site.add_resource("/", ARTICLE, 200, "text/html; name=\xff"))
    ).title == "Tides"


async def test_worker_start_failure_is_reported(site, fetch_page, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "removed"))
    assert "could not start" in (await await_error(fetch_page(site.add_resource("/")))).message


async def test_launcher_in_site_packages_hides_no_library(site, fetch_page, monkeypatch):
    launcher = Path(psutil.__file__).parents[1] / "ipykernel_launcher.py"
    monkeypatch.setattr(sys.modules["__main__"], "__file__", str(launcher), raising=False)
    assert (await fetch_page(site.add_resource("/"))).title == "Tides"


async def test_text_under_200_000_nested_elements_is_read(site, fetch_page):
    page = await fetch_page(site.add_resource("/", "<div>" * 200_000 + "the very bottom"))
    assert "the very bottom" in page.content


async def test_30_mb_file_is_converted_and_its_memory_released(site, fetch_page):
    text = "a line of text\r\n" * 1_875_000
    page = await fetch_page(site.add_resource("/", text, 200, "text/plain"))
    assert page.content == text.replace("\r", "")
    await wait_until(
        lambda: all(w.memory_info().rss < 200_000_000 for w in list_workers()), WAIT_TIMEOUT
    )


def write_script(directory, body):
    """Write a user script that has no `__main__` guard."""
    path = directory / "script.py"
    path.write_text(
        "import asyncio, sys\n"
        "from searchrelay.fetchers.base import FetchRequest\n"
        "from searchrelay.fetchers.local import LocalFetchers\n"
        "from searchrelay.net import HttpClient\n"
        "from searchrelay.types.config import FetchSettings, NetworkSettings\n"
        "async def fetch_page():\n"
        "    client = HttpClient(NetworkSettings())\n"
        "    settings = FetchSettings(allow_private=('127.0.0.1',))\n"
        "    page = await LocalFetchers().http.fetch_page(FetchRequest(\n"
        "        url=sys.argv[1], settings=settings, client=client, timeout=60, deadline=200))\n"
        "    await client.aclose()\n"
        "    return page\n" + textwrap.dedent(body)
    )
    return [sys.executable, str(path)]


def test_worker_imports_nothing_from_script_directory(site, tmp_path):
    directory = tmp_path / "我的 project"
    directory.mkdir()
    for name in ("selectolax", "w3lib", "faulthandler"):
        (directory / f"{name}.py").write_text("raise SystemExit('a module of the same name')")
    command = write_script(
        directory,
        """
        class NoSubprocesses(asyncio.SelectorEventLoop):  # as in a notebook on Windows
            subprocess_exec = subprocess_shell = None

        print(NoSubprocesses().run_until_complete(fetch_page()).title)
        print({"selectolax", "w3lib", "pypdfium2"} & set(sys.modules))
        """,
    )
    environment = os.environ | {"PYTHONPATH": "."}
    run = subprocess.run(
        [*command, site.add_resource("/")],
        cwd=directory,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert run.stdout.split() == ["Tides", "set()"], run.stderr


async def test_busy_worker_exits_with_parent(tmp_path, slow_url):
    with subprocess.Popen(
        [*write_script(tmp_path, "asyncio.run(fetch_page())"), slow_url]
    ) as parent:
        try:
            (worker,) = await wait_for_busy_workers(parent=parent.pid)
        finally:
            parent.kill()
    await wait_until(lambda: has_exited(worker), WAIT_TIMEOUT)


async def test_html_worker_loads_no_document_library(site, fetch_page):
    await fetch_page(site.add_resource("/"))
    (worker,) = list_workers()
    if not hasattr(worker, "memory_maps"):
        pytest.skip("psutil lists no mapped files on macOS")
    libraries = " ".join(mapping.path for mapping in worker.memory_maps())
    assert "selectolax" in libraries
    assert not any(name in libraries for name in ("pdfium", "anydoc"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
async def test_forked_child_neither_uses_nor_stops_nor_retains_parents_worker(tmp_path):
    script = """
        import asyncio, os, sys
        from searchrelay.extraction.workers.pool import WorkerPool
        from searchrelay.extraction.workers.protocol import ConversionJob

        job = ConversionJob(
            url="", content_type="text/plain", full=False, timeout=60, max_memory_bytes=10**9
        )
        pool = WorkerPool()

        async def print_conversion(text):
            print((await pool.run_job(job, text)).page.content, flush=True)

        asyncio.run(print_conversion(b"before"))
        sys.stdin.readline()
        if os.fork() == 0:
            asyncio.run(print_conversion(b"child"))
            asyncio.run(pool.aclose())
            sys.exit()
        os.wait()
        if os.fork() == 0:
            sys.stdin.readline()
            sys.exit()
        asyncio.run(print_conversion(b"after"))
        os.wait()
    """
    command = [sys.executable, "-W", "ignore", "-c", textwrap.dedent(script)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as parent:
        try:
            assert parent.stdout.readline() == "before\n"
            (worker,) = list_workers(parent.pid)
            print(file=parent.stdin, flush=True)
            assert [parent.stdout.readline() for _ in range(2)] == ["child\n", "after\n"]
            assert list_workers(parent.pid) == [worker]
        finally:
            parent.kill()
        # The second child is still running, and must not hold the worker's pipe open.
        await wait_until(lambda: has_exited(worker))
