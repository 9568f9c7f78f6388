// A launcher supplies the launch record: the Python command, its variables, and its file paths.

import { readFileSync } from "node:fs";
import { createStartError } from "./errors.js";
import { PrivateEnvironment } from "./private-environment.js";

/** `dsh plugin add` installs the repository's layout; `searchrelay dsh install` only bundle/. */
export function createLauncher(variables) {
  const hasSource = /\/src\/searchrelay\/dsh\/bundle\/host\/[^/]+$/.test(import.meta.url);
  return hasSource ? new PrivateEnvironment(variables) : new RecordedEnvironment();
}

/** The interpreter that ran `searchrelay dsh install`, as launch.json records it. */
class RecordedEnvironment {
  startErrorHint = "The user should run `searchrelay dsh install` again, then restart dsh.";

  peekLaunch() {
    try {
      return readLaunch();
    } catch {
      return undefined;
    }
  }

  async getLaunch() {
    try {
      return readLaunch();
    } catch (error) {
      throw createStartError(error.message, this.startErrorHint);
    }
  }

  getCliCommand() {
    return "searchrelay";
  }
}

/** Not cached, so that installing again fixes a running dsh. */
function readLaunch() {
  return JSON.parse(readFileSync(new URL("../launch.json", import.meta.url), "utf8"));
}
