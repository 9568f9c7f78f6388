// Finds uv and Python 3.15 by absolute path, because Windows would also search the workspace.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, parse } from "node:path";

export const PYTHON_VERSION = "3.15";

const PYTHON_NAMES = [`python${PYTHON_VERSION}`, "python3", "python"];
const PRINT_PYTHON = "import json, sys; print(json.dumps([sys.version, sys.executable]))";
const PROBE_TIMEOUT_MS = 30_000;

export function findUv(env) {
  return listPrograms(["uv"], env)[0];
}

/** Resolves to the path of the interpreter, or undefined. runtime.lock is for this version only. */
export async function findPython(env) {
  const candidates = [
    ...listPrograms(PYTHON_NAMES, env).map((path) => [path]),
    ...listPrograms(["py"], env).map((path) => [path, `-${PYTHON_VERSION}`]),
  ];
  for (const [path, ...options] of candidates) {
    try {
      const [version, executable] = JSON.parse(await probePython(path, options, env));
      if (version.startsWith(`${PYTHON_VERSION}.`)) return executable;
    } catch {
      // Python 2, an inactive pyenv shim or the Microsoft Store's alias: try the next candidate.
    }
  }
}

/** Not `promisify(execFile)`: dsh 0.1's executable wraps `execFile`, which changes that result. */
function probePython(path, options, env) {
  const { promise, resolve } = Promise.withResolvers();
  const settings = { cwd: parse(path).root, env, timeout: PROBE_TIMEOUT_MS, windowsHide: true };
  execFile(path, [...options, "-I", "-c", PRINT_PYTHON], settings, (_error, stdout) =>
    resolve(stdout),
  );
  return promise;
}

function listPrograms(names, env) {
  const suffix = process.platform === "win32" ? ".exe" : "";
  const directories = new Set([
    ...(env.PATH ?? "").split(delimiter),
    ...listInstallDirectories(env),
  ]);
  directories.delete("");
  // On macOS, /usr/bin/python3 opens a dialog that offers to install Xcode's tools.
  if (process.platform === "darwin") directories.delete("/usr/bin");
  return names
    .flatMap((name) => [...directories].map((directory) => join(directory, name + suffix)))
    .filter((path) => existsSync(path));
}

/** Installers' defaults. The desktop app lacks the shell's PATH, and so does a later install. */
function listInstallDirectories(env) {
  const directories = [join(homedir(), ".local/bin"), join(homedir(), ".cargo/bin")];
  if (process.platform === "darwin") {
    const framework = `/Library/Frameworks/Python.framework/Versions/${PYTHON_VERSION}/bin`;
    directories.push("/opt/homebrew/bin", "/usr/local/bin", framework);
  } else if (env.LOCALAPPDATA) {
    const python = `Programs/Python/Python${PYTHON_VERSION.replace(".", "")}`;
    const subdirectories = [python, "Python/bin", "Microsoft/WinGet/Links"];
    directories.push(...subdirectories.map((name) => join(env.LOCALAPPDATA, name)));
  }
  return directories;
}
