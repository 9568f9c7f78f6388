// Errors of the host's own type, so that their codes reach its events. Newer hosts show the model
// only the code of a failed query, so each code names the cause.

// Not importable when the bundle was added as a link. The model sees the same text either way.
const host = await import("@deepseek-ai/dsh-web").catch(() => ({}));

/** `data` is for the card, which formats the error in its own language. */
export function createError({ kind, code, message, data }) {
  const error = host.WebError ? new host.WebError(message, code) : new Error(message);
  return Object.assign(error, { kind, code, data });
}

export function createAbortError() {
  return createError({
    kind: "cancelled",
    code: "WEB_ABORTED",
    message: "The call was cancelled.",
  });
}

export function createStartError(cause, hint) {
  return createError({
    kind: "python",
    code: "WEB_PROVIDER_PYTHON_CANNOT_START",
    message: `searchrelay's Python could not start (${cause}). ${hint}`,
    data: { cause },
  });
}

export function createCrashError(cause) {
  return createError({
    kind: "crashed",
    code: "WEB_PROVIDER_CRASHED_RETRY",
    message: `searchrelay's Python exited during this call (${cause}). Retry to restart it.`,
  });
}

const INSTALL_STEPS = {
  discovery: "looking for uv or Python 3.15",
  python: "uv is finding or downloading Python 3.15",
  lock: "waiting for another dsh process that is installing it",
  packages: "downloading and installing packages",
  verification: "verifying the installation",
};

export function createInstallingError(step) {
  return createError({
    kind: "installing",
    code: "WEB_PROVIDER_INSTALLING_RETRY_LATER",
    message:
      `searchrelay is installing its Python environment (${INSTALL_STEPS[step]}). ` +
      "This happens once per version and continues in the background. Retry in a minute.",
    data: { step },
  });
}

export function createNoPythonError() {
  return createError({
    kind: "no_python",
    code: "WEB_PROVIDER_NEEDS_UV_OR_PYTHON_INSTALLED",
    message:
      "searchrelay needs uv or Python 3.15, and found neither on PATH outside the workspace. " +
      "The user should install uv (https://docs.astral.sh/uv/) or Python 3.15 " +
      "(https://www.python.org/downloads/), then retry.",
  });
}

export function createInstallError(cause) {
  return createError({
    kind: "install_failed",
    code: "WEB_PROVIDER_INSTALL_FAILED",
    message:
      `searchrelay could not install its Python environment: ${cause}\n` +
      "The user should check the network, the proxy variables and the package index in their " +
      "pip or uv configuration. The next call retries.",
    data: { cause },
  });
}
