// The one Python child process: started on first use, and restarted after it exits.

import { createAbortError, createError, createStartError } from "./errors.js";
import { PythonProcess } from "./python-process.js";

// With glibc's defaults, memory that large pages and ranking threads have freed stays resident.
const ALLOCATOR_VARIABLES = { MALLOC_ARENA_MAX: "1", MALLOC_MMAP_THRESHOLD_: "65536" };

export class Child {
  #process;
  #isClosed = false;
  #launcher;
  #variables;
  #writeLog;

  constructor(launcher, variables, writeLog) {
    this.#launcher = launcher;
    this.#variables = variables;
    this.#writeLog = writeLog;
  }

  /** `options` are those of the launcher's `getLaunch`. Its `signal` also cancels the call. */
  async callMethod(method, params, options = {}) {
    this.#throwIfCancelled(options.signal);
    if (!this.#process?.isOpen) {
      const launch = await this.#launcher.getLaunch(options);
      this.#throwIfCancelled(options.signal);
      if (!this.#process?.isOpen) this.#startProcess(launch);
    }
    const response = await this.#process.sendRequest(method, params, options.signal);
    // searchrelay was upgraded under that process, so it left the call for its successor.
    if (response.outdated) return this.callMethod(method, params, options);
    if (!response.error) return response.result;
    const { message } = response.error;
    const hint = this.#launcher.getCommandHint?.(message) ?? "";
    throw createError({ ...response.error, message: message + hint });
  }

  close() {
    this.#isClosed = true;
    this.#process?.stopProcess();
  }

  #throwIfCancelled(signal) {
    if (this.#isClosed || signal?.aborted) throw createAbortError();
  }

  #startProcess(launch) {
    const handleStartError = (cause) => {
      this.#launcher.handleStartError?.();
      return createStartError(cause, this.#launcher.startErrorHint);
    };
    try {
      const inherited = this.#variables.selectInherited(launch.inherit);
      const env = { ...inherited, ...ALLOCATOR_VARIABLES, ...launch.variables };
      env.DSH_HOME = this.#variables.getDshHome(); // absolute, since the child has another cwd
      this.#process = new PythonProcess(launch, {
        env,
        writeLog: this.#writeLog,
        handleStartError,
      });
    } catch (error) {
      throw handleStartError(error.message);
    }
  }
}
