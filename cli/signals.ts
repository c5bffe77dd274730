import { type ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { basename } from "node:path";

/**
 * Aborts when the process is asked to stop. The caller cleans up and returns.
 * It replaces Miniflare's handlers, which exit without waiting for workerd.
 */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  // Under npm a Ctrl-C arrives twice, from the terminal and from npm. The second must not interrupt the cleanup.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(name).on(name, () => stop.abort());
  return stop.signal;
}

/**
 * No handler runs on SIGKILL, and workerd would go on holding the port and writing to the data folder. So a shell
 * waits on a pipe from this process, and kills workerd when the pipe closes. Call this before Miniflare starts, which
 * does not reveal workerd's process id.
 */
export function killWorkerdOnExit(): void {
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      if (basename(child.spawnfile) !== "workerd") return;
      const shell = spawn("sh", ["-c", 'read _; kill -KILL "$0"', `${child.pid}`], {
        stdio: ["pipe", "ignore", "ignore"],
      });
      // A minimal container has no shell, but there every process ends with the first.
      shell.on("error", () => undefined);
      child.once("exit", () => shell.kill("SIGKILL"));
    });
  });
}
