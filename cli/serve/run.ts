import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { isLoopback } from "../../shared/config/values.ts";
import { originOf } from "../command.ts";
import { codeOf, UserError } from "../errors.ts";
import { type RuntimeOptions, startRuntime } from "../runtime.ts";
import { killWorkerdOnExit, stopSignal } from "../signals.ts";
import { startFront } from "./front.ts";

interface RunOptions extends RuntimeOptions {
  host: string;
  port: number;
  /** A generated token, printed in a sign-in link. A token that the operator chose is never printed. */
  madeUpToken?: string;
  trustedProxies?: readonly string[];
  /** Runs before the address is announced. */
  prepare?: (url: string) => Promise<void>;
}

export const makeUpToken = (): string => randomBytes(24).toString("base64url");

/** Serves until the process is asked to stop. */
export async function runUntilStopped(settings: RunOptions): Promise<void> {
  const { host, port, madeUpToken, prepare, trustedProxies = [], ...options } = settings;
  // A proxy brings the network's requests to loopback too.
  const needsFront = !isLoopback(host) || trustedProxies.length > 0;
  await checkAddress(host, port);
  const exited = new AbortController();
  killWorkerdOnExit();
  const runtime = await startRuntime({
    ...options,
    variables: packed({ ...options.variables, ...(madeUpToken && { FLEETLAMP_ADMIN_TOKEN: madeUpToken }) }),
    ...(!needsFront && { host, port }),
    onExit: () => exited.abort(),
  });
  const stop = stopSignal();
  const ended = Promise.race([once(stop, "abort"), once(exited.signal, "abort")]);
  let front: Awaited<ReturnType<typeof startFront>> | undefined;
  try {
    if (needsFront) front = await startFront(new URL(runtime.url), host, port, trustedProxies);
    const prepared = prepare?.(runtime.url).catch(async (error) => {
      if (!(await isAskedToStop(stop))) throw error;
    });
    await Promise.race([prepared, ended]);
    if (!stop.aborted) announce(front ? originOf(host, front.port) : runtime.url, madeUpToken);
    await ended;
    if (!(await isAskedToStop(stop)))
      throw new UserError("The Workers runtime ended unexpectedly. Start Fleetlamp again.");
  } finally {
    front?.close();
    await runtime.close();
  }
}

/** workerd reports a port that is in use with a C++ stack trace, so try the address before it does. */
async function checkAddress(host: string, port: number): Promise<void> {
  const server = createServer().listen(port, host);
  try {
    await once(server, "listening");
    await once(server.close(), "close");
  } catch (error) {
    const code = codeOf(error);
    if (code === "EADDRINUSE") throw new UserError(`Port ${port} is already in use. Choose another with --port.`);
    if (code === "EACCES") throw new UserError(`Port ${port} needs more privileges. Choose another with --port.`);
    throw new UserError(`This machine has no address ${host} (${code}). Give another with --host, such as 0.0.0.0.`);
  }
}

/** Ctrl-C also reaches workerd, which may exit before this process sees the signal. So wait a moment for it. */
async function isAskedToStop(stop: AbortSignal): Promise<boolean> {
  await sleep(500, undefined, { signal: stop }).catch(() => undefined);
  return stop.aborted;
}

/** Variables travel in one binding, as on Cloudflare, so that one called CACHE cannot collide with the KV binding. */
export const packed = (variables: Record<string, string>) => ({
  FLEETLAMP_SECRETS_COUNT: "1",
  FLEETLAMP_SECRETS_0: JSON.stringify(variables),
});

function announce(url: string, token: string | undefined): void {
  console.log(`Status page:    ${url}/`);
  console.log(`Operator pages: ${url}/ops/${token ? `#token=${token}` : ""}`);
  if (token)
    console.log("\nThat link holds an admin token made up for this run. Set FLEETLAMP_ADMIN_TOKEN to choose one.");
  console.log("Press Ctrl-C to stop.");
}
