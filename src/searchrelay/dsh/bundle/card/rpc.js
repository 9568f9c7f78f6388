// The card's only network access: dsh's authenticated route to the Python process.

// A browser opens 6 connections per origin, and slow calls must leave some for dsh and for edits.
const MAX_SLOW_CALLS = 4;

/** Resolves to `{result, host}` or `{error, host}`, and never rejects. */
export async function sendMessage(message) {
  try {
    // Relative, like dsh's own calls, so that it works under a path prefix.
    const response = await fetch("api/searchrelay/rpc", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(message),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await response.json();
  } catch (error) {
    return {
      error: { kind: "unreachable", message: error.message, data: { code: "unreachable" } },
    };
  }
}

const slowCalls = new Set();

/** `sendMessage` for a call that waits for a vendor. */
export async function sendSlowMessage(message) {
  while (slowCalls.size >= MAX_SLOW_CALLS) await Promise.race(slowCalls);
  const call = sendMessage(message).finally(() => slowCalls.delete(call));
  slowCalls.add(call);
  return call;
}
