import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const COLLECT_AFTER = 2 * 1024 * 1024;

/**
 * Relayed bytes are held outside V8's heap, and V8 lets 32 MB of them become garbage before it looks. Gives a function
 * to call with the size of each message. It runs a minor collection, which takes about a millisecond, every 2 MiB.
 */
export function collectGarbageAsSent(): (bytes: number) => void {
  setFlagsFromString("--expose-gc");
  // The young generation would otherwise grow to 32 MB under steady work.
  setFlagsFromString("--semi-space-growth-factor=1");
  const collect: (options: { type: "minor" }) => void = runInNewContext("gc");
  let sent = 0;
  return (bytes) => {
    sent += bytes;
    if (sent < COLLECT_AFTER) return;
    sent = 0;
    collect({ type: "minor" });
  };
}
