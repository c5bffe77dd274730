import { EventEmitter, once } from "node:events";
import { fetch } from "miniflare";

/** V8's inspector, for a Worker that was started with `inspect`. */
async function inspectorOf({ miniflare }) {
  const { host } = await miniflare.getInspectorURL();
  const headers = { Upgrade: "websocket", Origin: "http://localhost" };
  const { webSocket } = await fetch(`http://${host}/fleetlamp`, { headers });
  const events = new EventEmitter();
  webSocket.accept();
  webSocket.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    events.emit(message.id === undefined ? message.method : `answer ${message.id}`, message);
  });

  let sent = 0;
  async function send(method, params) {
    webSocket.send(JSON.stringify({ id: ++sent, method, params }));
    const [{ result, error }] = await once(events, `answer ${sent}`, { signal: AbortSignal.timeout(60_000) });
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  return { send, events };
}

/**
 * Stops the Worker on every nth call of each of these functions, collects all garbage and weighs what is left. Sampling
 * from outside would miss the peaks, which lie inside synchronous work. The answer takes the readings so far, in bytes.
 */
export async function weighHeapIn(workerd, functions) {
  const { send, events } = await inspectorOf(workerd);
  const readings = [];
  events.on("Debugger.paused", async ({ params: { callFrames } }) => {
    // A search of the heap begins with a full collection, and is the only one that runs while paused.
    await send("Runtime.queryObjects", { prototypeObjectId: callFrames[0].scopeChain[0].object.objectId });
    const { usedSize, backingStorageSize } = await send("Runtime.getHeapUsage");
    readings.push({ name: callFrames[0].functionName.replace(/\d+$/, ""), bytes: usedSize + backingStorageSize });
    await send("Debugger.resume");
  });

  await send("Debugger.enable");
  const lines = workerd.source.split("\n");
  for (const [name, every] of Object.entries(functions)) {
    const start = lines.findLastIndex((line) => new RegExp(`function ${name}\\d*\\(`).test(line));
    if (start < 0) throw new Error(`The bundle has no function ${name}.`);
    const condition = `(globalThis.${name}Calls = (globalThis.${name}Calls ?? -1) + 1) % ${every} === 0`;
    await send("Debugger.setBreakpointByUrl", { urlRegex: "index\\.js$", lineNumber: start + 1, condition });
  }
  return () => readings.splice(0);
}
