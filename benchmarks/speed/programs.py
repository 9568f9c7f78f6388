"""Driving a program over its standard streams, and asking the system what it used."""

import http.client
import itertools
import json
import resource
import socket
import subprocess
import time
from contextlib import suppress
from statistics import median

import psutil


class Program:
    """A child that answers each JSON line with one that has the same id."""

    def __init__(self, command, environment):
        self._child = subprocess.Popen(
            command,
            env=environment,
            cwd=environment["HOME"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._process = psutil.Process(self._child.pid)
        self._ids = itertools.count(1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.stdin.close()
        self._child.wait()

    def send_message(self, **message):
        self._child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._child.stdin.flush()

    def send_request(self, method, params):
        number = next(self._ids)
        self.send_message(id=number, method=method, params=params)
        for line in self._child.stdout:
            if line.strip() and (reply := json.loads(line)).get("id") == number:
                assert "result" in reply, reply
                return reply["result"]
        raise EOFError(self._child.args)

    def get_cpu_ms(self):
        return 1000 * sum(self._process.cpu_times()[:4])

    def get_memory_mb(self):
        return self._process.memory_info().rss / 1e6


class McpServer(Program):
    def __enter__(self):
        client = {"name": "benchmark", "version": "1"}
        result = self.send_request(
            "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
        )
        self.name = result["serverInfo"]["name"]
        self.send_message(method="notifications/initialized")
        self.send_request("tools/list", {})
        return self

    def call_tool(self, tool, **arguments):
        result = self.send_request("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return result["content"][0]["text"]


class HttpServer(Program):
    """`searchrelay serve`, over one persistent connection."""

    _TOKEN = "benchmark-token-0123456789abcdef"

    def __init__(self, command, environment):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        super().__init__(
            [*command, "--port", str(port)], environment | {"SEARCHRELAY_TOKEN": self._TOKEN}
        )
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def __enter__(self):
        while self._child.poll() is None:
            with suppress(ConnectionRefusedError):
                self._connection.connect()
                return self
            time.sleep(0.05)
        raise EOFError(self._child.args)

    def __exit__(self, *_):
        self._connection.close()
        self._child.terminate()
        self._child.wait()

    def post_json(self, path, **body):
        headers = {"Authorization": f"Bearer {self._TOKEN}", "Content-Type": "application/json"}
        try:
            self._connection.request("POST", path, json.dumps(body).encode(), headers)
            response = self._connection.getresponse()
        except ConnectionError:  # the server closes an idle connection
            self._connection.close()
            return self.post_json(path, **body)
        reply = json.load(response)
        assert reply.get("results"), reply
        return reply


def measure_child_cpu_ms(action):
    """The CPU time of the processes that `action` starts and ends."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def measure_wall_ms(action, runs):
    """The median of `action(run)`."""
    times = []
    for run in range(runs):
        started = time.perf_counter()
        action(run)
        times.append(1000 * (time.perf_counter() - started))
    return median(times)
