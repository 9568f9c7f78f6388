// One run of the Python child. The protocol is described in searchrelay/dsh/bridge/server.py.

import { spawn } from "node:child_process";
import { parse } from "node:path";
import { createAbortError, createCrashError } from "./errors.js";
import { forEachLine, forEachMessage } from "./lines.js";

const PROTOCOL = 1;
const CANCEL_TIMEOUT_MS = 10_000;
const EXIT_TIMEOUT_MS = 5_000;
const DRAIN_TIMEOUT_MS = 200;

export class PythonProcess {
  /** False once new calls should go to another process. */
  isOpen = true;
  #process;
  #pending = new Map();
  #lastId = 0;
  #isReady = false;
  #lastErrorLine = "";
  #idleTimer;
  #writeLog;
  #handleStartError;

  constructor(launch, { env, writeLog, handleStartError }) {
    this.#writeLog = writeLog;
    this.#handleStartError = handleStartError;
    const [python, ...options] = launch.command;
    const child = spawn(python, [...options, String(PROTOCOL)], {
      cwd: parse(python).root, // never the workspace, nor a directory that Windows would lock
      env,
      windowsHide: true,
    });
    this.#process = child;
    child.on("error", (error) => this.#handleExit(error.message));
    child.on("exit", (status, signal) => {
      this.isOpen = false;
      const onClose = () => this.#handleExit(signal ?? `exit status ${status}`);
      child.once("close", onClose);
      // "close" never comes while a grandchild holds one of the pipes.
      setTimeout(onClose, DRAIN_TIMEOUT_MS).unref();
    });
    child.stdin.on("error", () => {}); // a broken pipe is reported by "exit"
    forEachMessage(child.stdout, (response) => this.#handleResponse(response));
    forEachLine(child.stderr, (line) => {
      this.#lastErrorLine = line.trim();
      writeLog(line);
    });
    this.#idleTimer = setTimeout(() => {
      if (this.#pending.size === 0) this.stopProcess();
    }, launch.idleSeconds * 1000).unref();
  }

  /** Resolves to the child's response. On abort it rejects at once, because the host waits for us. */
  sendRequest(method, params, signal) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      let watchdog;
      const onAbort = () => {
        reject(createAbortError());
        this.#sendMessage({ id, method: "cancel" });
        // A child that does not respond to a cancellation is hung.
        watchdog = setTimeout(() => this.#process.kill("SIGKILL"), CANCEL_TIMEOUT_MS).unref();
      };
      signal?.addEventListener("abort", onAbort, { once: true });
      this.#pending.set(id, (response) => {
        this.#pending.delete(id);
        clearTimeout(watchdog);
        signal?.removeEventListener("abort", onAbort);
        (response instanceof Error ? reject : resolve)(response);
      });
      this.#sendMessage({ id, method, params });
    });
  }

  /** The child exits when its input ends, which also covers a host that is killed. */
  stopProcess() {
    this.isOpen = false;
    for (const settle of this.#pending.values()) settle(createAbortError());
    this.#process.stdin.end();
    setTimeout(() => this.#process.kill("SIGKILL"), EXIT_TIMEOUT_MS).unref();
  }

  #sendMessage(message) {
    this.#process.stdin.write(`${replaceLoneSurrogates(JSON.stringify(message))}\n`);
  }

  #handleResponse(response) {
    if (response.ready) this.#isReady = true;
    if (response.outdated) this.isOpen = false;
    this.#pending.get(response.id)?.(response);
    this.#idleTimer.refresh();
    if (!this.isOpen && this.#pending.size === 0) this.stopProcess();
  }

  #handleExit(cause) {
    this.isOpen = false;
    clearTimeout(this.#idleTimer);
    if (this.#pending.size === 0) return;
    const error = this.#isReady
      ? createCrashError(cause)
      : this.#handleStartError(this.#lastErrorLine || cause);
    this.#writeLog(error.message);
    for (const settle of this.#pending.values()) settle(error);
  }
}

/** Python's JSON reader rejects a lone surrogate, which a model can produce. */
function replaceLoneSurrogates(json) {
  return json.replace(/\\(\\|ud[89a-f]..)/g, (match, escaped) =>
    escaped === "\\" ? match : "\ufffd",
  );
}
