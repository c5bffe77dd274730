/**
 * Aborts when the process is asked to stop. The caller cleans up and returns.
 * It replaces Miniflare's handlers, which exit without waiting for workerd.
 */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  // npm passes on a Ctrl-C that the terminal has already delivered, so a second signal must not cut the cleanup short.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(name).on(name, () => stop.abort());
  return stop.signal;
}
