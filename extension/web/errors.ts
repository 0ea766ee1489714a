/** The cause, without the result code that SQLite's JavaScript puts before it. */
export function describe(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  if (/^SQLITE_NOMEM|^WasmAllocError|^Allocation of \d+ bytes|^Failed to allocate/.test(message)) {
    return (
      "Out of memory: the page has at most 2 GB. Use fewer rows or columns, or run the native " +
      "extension, which has no such limit."
    );
  }
  return message.replace(/^SQLITE_\w+: sqlite3 result code \d+: /, "");
}
