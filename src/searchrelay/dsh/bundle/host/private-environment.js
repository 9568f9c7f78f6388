// The launcher of a bundle that `dsh plugin add` installed: a virtual environment under DSH_HOME,
// built from the bundle's own Python source and runtime.lock.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { runBootstrap } from "./bootstrap.js";
import { createAbortError, createInstallError, createInstallingError } from "./errors.js";
import { SYSTEM_VARIABLES } from "./variables.js";

const PACKAGE_ROOT = join(import.meta.dirname, "../../../../..");
const PATH_VARIABLES = /^(SEARCHRELAY_HOME|XDG_(CONFIG|STATE|CACHE)_HOME)$/;
const INSTALLER_VARIABLES = /^(UV_|PIP_|XDG_|PYENV_ROOT$|REQUESTS_CA_BUNDLE$|CURL_CA_BUNDLE$)/;

export class PrivateEnvironment {
  startErrorHint = "Retry: the next call verifies the environment and rebuilds it if necessary.";
  #variables;
  #launchFile;
  #build;
  #step;
  #buildError;

  constructor(variables) {
    this.#variables = variables;
  }

  /** The launch record, or undefined if the environment is missing or has lost its interpreter. */
  peekLaunch() {
    try {
      this.#launchFile ??= this.#computeLaunchFile();
      const launch = JSON.parse(readFileSync(this.#launchFile, "utf8"));
      return existsSync(launch.command[0]) ? launch : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * Starts a build if one is needed, and waits up to `timeoutMs` for it (default: without limit).
   * With `retry` false, the error of the previous build is thrown instead of starting another.
   */
  async getLaunch({ timeoutMs, signal, retry = true } = {}) {
    if (!this.peekLaunch()) {
      if (retry || !this.#buildError) this.#build ??= this.#runBuild();
      if (this.#build) await this.#waitForBuild(timeoutMs, signal);
    }
    const launch = this.peekLaunch();
    if (!launch) throw this.#buildError ?? createInstallError("the launch record is unreadable");
    this.#recordUse();
    return launch;
  }

  /** Makes the next call run the bootstrap script, which verifies the environment. */
  handleStartError() {
    try {
      rmSync(this.#launchFile);
    } catch {
      // Another dsh process has deleted it.
    }
  }

  getCliCommand() {
    const python = this.peekLaunch()?.command[0];
    return python && `"${python}" -P -m searchrelay`;
  }

  /** A suffix for an error `message` that names the command, which this install lacks on PATH. */
  getCommandHint(message) {
    if (!message.includes("`searchrelay ")) return "";
    return (
      "\nThe user can also use the plugin's settings card. " +
      `In a terminal, searchrelay is: ${this.getCliCommand()}`
    );
  }

  #runBuild() {
    this.#step = "discovery";
    this.#buildError = undefined;
    return this.#bootstrapEnvironment()
      .catch((error) => {
        this.#buildError = error.kind ? error : createInstallError(error.message);
      })
      .finally(() => {
        this.#build = undefined;
      });
  }

  async #bootstrapEnvironment() {
    this.#launchFile = this.#computeLaunchFile(); // the bundle may have been updated since it loaded
    const env = {
      ...this.#variables.selectInherited(SYSTEM_VARIABLES),
      ...this.#variables.selectMatching(INSTALLER_VARIABLES),
      ...this.#variables.selectMatching(PATH_VARIABLES),
    };
    await runBootstrap(this.#launchFile, env, (step) => {
      this.#step = step;
    });
  }

  async #waitForBuild(timeoutMs, signal) {
    const { promise, resolve, reject } = Promise.withResolvers();
    const onAbort = () => reject(createAbortError());
    // The build's handles are unreferenced, so this timer keeps a headless host alive.
    const timer =
      timeoutMs && setTimeout(() => reject(createInstallingError(this.#step)), timeoutMs);
    signal?.addEventListener("abort", onAbort);
    this.#build.then(resolve);
    try {
      await promise;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
    }
  }

  /** One environment per version of the files, and in it one record per config directory. */
  #computeLaunchFile() {
    const environments = join(this.#variables.getDshHome(), "storages/searchrelay/environments");
    const pathVariables = {
      ...this.#variables.selectInherited(["HOME", "LOCALAPPDATA"]),
      ...this.#variables.selectMatching(PATH_VARIABLES),
    };
    const name = `launch-${computeDigest([JSON.stringify(pathVariables)])}.json`;
    return join(environments, computeSourceDigest(), name);
  }

  /** bootstrap.py deletes the environments whose directory has an old modification time. */
  #recordUse() {
    try {
      utimesSync(dirname(this.#launchFile), new Date(), new Date());
    } catch {
      // A read-only environment is still usable.
    }
  }
}

function computeSourceDigest() {
  const sources = readdirSync(join(PACKAGE_ROOT, "src/searchrelay"), {
    recursive: true,
    withFileTypes: true,
  })
    .filter((entry) => entry.isFile() && !entry.parentPath.endsWith("__pycache__"))
    .map((entry) => relative(PACKAGE_ROOT, join(entry.parentPath, entry.name)));
  const files = ["runtime.lock", ...sources.sort()];
  const contents = files.flatMap((name) => [name, readFileSync(join(PACKAGE_ROOT, name))]);
  return computeDigest([process.platform, process.arch, ...contents]);
}

/** 12 hexadecimal digits, because Windows limits paths to 260 characters. */
function computeDigest(parts) {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part).update("\0");
  return hash.digest("hex").slice(0, 12);
}
