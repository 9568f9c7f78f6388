// The user's own environment variables, without those that a workspace supplies.

import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import inheritedGroups from "./inherited-variables.json" with { type: "json" };

export const SYSTEM_VARIABLES = Object.values(inheritedGroups).flat();

/**
 * `process.env` is not enough: dsh merges the workspace's `.env` into it, and deletes a proxy that
 * it cannot use, such as SOCKS. `origins` is dsh's record of the source of each variable.
 */
export class UserVariables {
  #origins;

  constructor(origins) {
    this.#origins = origins;
  }

  /** Only variables that dsh attributes to the user, for names that choose code or settings. */
  selectMatching(pattern) {
    const names = Object.keys(process.env).filter((name) => pattern.test(name));
    return collectValues(names, (name) => this.#getUserValue(name));
  }

  /** Also variables of unknown origin, such as those that the desktop app sets after it starts. */
  selectInherited(names) {
    const variables = collectValues(names, (name) => {
      const isFromWorkspace = this.#origins?.getFrom(name, ["project-env"]);
      return this.#getUserValue(name) ?? (isFromWorkspace ? undefined : process.env[name]);
    });
    variables.PATH &&= variables.PATH.split(delimiter).filter(isOutsideWorkspace).join(delimiter);
    return variables;
  }

  /** DSH_HOME, or ~/.dsh if it is blank, as dsh resolves it. */
  getDshHome() {
    const configured = this.selectInherited(["DSH_HOME"]).DSH_HOME;
    if (!configured?.trim()) return join(homedir(), ".dsh");
    return resolve(configured.replace(/^~(?=$|[\\/])/, homedir));
  }

  #getUserValue(name) {
    return this.#origins?.getFrom(name, ["process", "user-env"])?.value;
  }
}

function collectValues(names, getValue) {
  const entries = names.map((name) => [name, getValue(name)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** `npx` and an activated virtual environment put the workspace's programs on PATH. */
function isOutsideWorkspace(directory) {
  if (!isAbsolute(directory) || directory.split(sep).includes("node_modules")) return false;
  const workspace = findWorkspaceRoot();
  return !workspace || !isWithin(directory, workspace);
}

/**
 * The outermost Git working tree that contains the working directory, or else that directory.
 * Never the home directory or one above it, because they contain the user's own ~/.local/bin.
 */
function findWorkspaceRoot() {
  let root;
  for (let path = process.cwd(); !isWithin(homedir(), path); path = dirname(path)) {
    if (!root || existsSync(join(path, ".git"))) root = path;
    if (path === dirname(path)) break; // a Windows drive other than the home directory's
  }
  return root;
}

function isWithin(path, parent) {
  const relativePath = relative(resolveLinks(parent), resolveLinks(path));
  return !isAbsolute(relativePath) && relativePath.split(sep)[0] !== "..";
}

function resolveLinks(path) {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
