import { type ChildProcess, spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { basename } from "node:path";

/**
 * Makes the workerd that `start` spawns die with this process. After a SIGKILL to Node alone it would go on holding the
 * port and writing to the data folder. Miniflare keeps the process to itself, so Node is asked for it.
 */
export async function withTetheredRuntime<T>(start: () => Promise<T>): Promise<T> {
  const onChild = (message: unknown) => {
    const { process: child } = message as { process: ChildProcess };
    child.once("spawn", () => basename(child.spawnfile) === "workerd" && tether(child));
  };
  if (process.platform !== "win32") subscribe("child_process", onChild);
  try {
    return await start();
  } finally {
    unsubscribe("child_process", onChild);
  }
}

/** The shell waits on a pipe that only this process holds, so it wakes however this process ends. */
function tether(child: ChildProcess): void {
  const watcher = spawn("sh", ["-c", 'read _; kill -KILL "$0"', String(child.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a shell, as in a minimal container, the supervisor ends the whole group anyway.
  watcher.on("error", () => undefined);
  child.once("exit", () => watcher.kill("SIGKILL"));
}
