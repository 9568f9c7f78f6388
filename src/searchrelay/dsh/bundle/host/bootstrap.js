// Runs dsh/install/bootstrap.py, which builds the private environment.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, parse } from "node:path";
import { findPython, findUv, PYTHON_VERSION } from "./discovery.js";
import { createInstallError, createNoPythonError } from "./errors.js";
import { forEachLine, forEachMessage } from "./lines.js";

const SCRIPT = join(import.meta.dirname, "../../install/bootstrap.py");
const MAX_CAUSE_CHARS = 1500;

/** Resolves once `launchFile` exists. `onStep` receives the name of each step as it starts. */
export async function runBootstrap(launchFile, env, onStep) {
  const uv = findUv(env);
  const python = await findPython(env);
  if (!uv && !python) throw createNoPythonError();
  if (!python) onStep("python");
  const [program, ...options] = python
    ? [python]
    : [uv, "run", "--quiet", "--no-project", "--python", PYTHON_VERSION, "python"];
  const child = spawn(program, [...options, "-I", "-X", "utf8", SCRIPT, launchFile, uv ?? ""], {
    cwd: parse(launchFile).root, // uv reads uv.toml from its working directory and the parents
    env,
    stdio: ["ignore", "pipe", "pipe"],
    // The build outlives a short headless run. On Windows this option would open console windows.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  for (const handle of [child, child.stdout, child.stderr]) handle.unref();

  const errorLines = [];
  forEachLine(child.stderr, (line) => errorLines.push(line.trim()));
  forEachMessage(child.stdout, ({ step }) => step && onStep(step));
  const [status, signal] = await once(child, "close");
  if (status === 0) return;
  // The URL of an index or a proxy may contain a password or a token.
  const output = errorLines.join("\n").replace(/\/\/[^\s/]*@/g, "//***@");
  throw createInstallError(output.slice(-MAX_CAUSE_CHARS) || (signal ?? `exit status ${status}`));
}
