// Line-delimited output of a child process.

/** Not `readline`, which also ends a line at U+2028, a character that JSON leaves unescaped. */
export function forEachLine(stream, handleLine) {
  let partialLine = "";
  stream.setEncoding("utf8").on("data", (chunk) => {
    const lines = chunk.split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop();
    for (const line of lines) if (line.trim()) handleLine(line);
  });
  stream.on("error", () => {});
}

export function forEachMessage(stream, handleMessage) {
  forEachLine(stream, (line) => {
    let message;
    try {
      message = { ...JSON.parse(line) };
    } catch {
      return; // printed by the interpreter's own start-up files
    }
    handleMessage(message);
  });
}
