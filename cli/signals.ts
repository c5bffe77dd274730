export type Instruction = "stop" | "reload";

/**
 * Takes over SIGINT, SIGTERM and SIGHUP. The returned function waits until one of them has asked for something. A stop
 * stands for good, and several SIGHUPs that arrive during one reload ask for one more.
 */
export function listenForSignals(onHangUp: Instruction): () => Promise<Instruction> {
  const asked = new Set<Instruction>();
  let wake = () => {};
  // Under npm a Ctrl-C arrives twice, from the terminal and from npm. The second must not interrupt the cleanup.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      asked.add(name === "SIGHUP" ? onHangUp : "stop");
      wake();
    });
  }
  return async () => {
    if (asked.size === 0) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    asked.delete("reload");
    return asked.has("stop") ? "stop" : "reload";
  };
}

/** Aborts when the process is asked to stop. The caller cleans up and returns. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  void listenForSignals("stop")().then(() => stop.abort());
  return stop.signal;
}
