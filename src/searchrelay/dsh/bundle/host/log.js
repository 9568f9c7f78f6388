// dsh.log. The host's own logger shows nothing in headless runs.

import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const MAX_FILE_BYTES = 256 * 1024;
const MAX_LINE_CHARS = 2000;

export function appendLogLine(path, line) {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const entry = `${new Date().toISOString()} ${line.slice(0, MAX_LINE_CHARS)}\n`;
    appendFileSync(path, entry, { mode: 0o600 });
    if (statSync(path).size > MAX_FILE_BYTES) {
      const newerHalf = readFileSync(path).subarray(-MAX_FILE_BYTES / 2);
      writeFileSync(path, newerHalf.subarray(newerHalf.indexOf("\n") + 1));
    }
  } catch {
    // A path that is unwritable, or not known yet, must not fail a call.
  }
}
