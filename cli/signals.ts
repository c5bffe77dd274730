/** Aborts when the process is asked to stop, in place of ending it. The caller cleans up and returns. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  // npm passes on a Ctrl-C that the terminal has already delivered, so a second signal must not cut the cleanup short.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort());
  return stop.signal;
}
