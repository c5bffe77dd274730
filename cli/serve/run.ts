import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../shared/lib/errors.ts";
import { originOf } from "../command.ts";
import { codeOf, UserError } from "../errors.ts";
import { listenForSignals } from "../signals.ts";
import { type Backend, type Front, startFront } from "./front.ts";
import { startWorkerd, type WorkerdOptions } from "./workerd.ts";

/** What a reload may change. */
export interface Served
  extends Pick<WorkerdOptions, "config" | "variables" | "bridge">,
    Pick<Backend, "trustedProxies"> {
  /** A generated token, printed in a sign-in link. A token that the operator chose is never printed. */
  madeUpToken?: string;
}

interface RunOptions {
  host: string;
  port: number;
  dataDir?: string;
  /** Reads the settings again, on SIGHUP. Without it, SIGHUP stops the process. */
  reload?: () => Promise<Served>;
  /** Runs before the address is announced. */
  prepare?: (url: string) => Promise<void>;
}

export const makeUpToken = (): string => randomBytes(24).toString("base64url");

/** Serves until the process is asked to stop. */
export async function runUntilStopped(first: Served, { host, port, dataDir, reload, prepare }: RunOptions) {
  const start = ({ config, variables, bridge, madeUpToken }: Served) => {
    const token = madeUpToken && { FLEETLAMP_ADMIN_TOKEN: madeUpToken };
    return startWorkerd({ config, variables: { ...variables, ...token }, bridge, dataDir });
  };
  await checkAddress(host, port);
  const nextInstruction = listenForSignals(reload ? "reload" : "stop");
  let served = first;
  let workerd = await start(served);
  let front: Front | undefined;

  /** Two runtimes cannot share the data folder, so the old one stops first. It comes back if the new one fails. */
  async function restartWith(next: Served): Promise<Backend> {
    await workerd.close();
    if ((await workerd.ended) !== "SIGHUP") {
      try {
        workerd = await start(next);
        served = next;
      } catch (error) {
        reportNotReloaded(error);
        workerd = await start(served);
      }
    }
    return { url: workerd.url, trustedProxies: served.trustedProxies };
  }

  async function nextEvent() {
    const instruction = nextInstruction();
    const ended = workerd.ended.then(async (signal) => {
      // A terminal that closes sends SIGHUP to workerd too. That is a stop, and not a reload.
      if (signal === "SIGHUP") return "stop";
      // Ctrl-C also reaches workerd, which may exit before this process sees the signal.
      return (await Promise.race([instruction, sleep(500)])) === "stop" ? "stop" : "crash";
    });
    return Promise.race([ended, instruction]);
  }

  try {
    front = await startFront({ url: workerd.url, trustedProxies: served.trustedProxies }, host, port);
    const url = originOf(host, front.port);
    let event = nextEvent();
    // A stop makes the preparation fail, which is then not worth reporting.
    const prepared = prepare?.(url).catch(async (error) => {
      if ((await Promise.race([event, sleep(1000)])) !== "stop") throw error;
      return "stop";
    });
    if (!(await Promise.race([prepared, event]))) announce(url, served.madeUpToken);

    for (; (await event) === "reload"; event = nextEvent()) {
      const next = await reload?.().catch(reportNotReloaded);
      if (!next) continue;
      const before = served;
      await front.replaceBackend(() => restartWith(next));
      if (served === before) continue;
      console.log("Reloaded the config.");
      if (served.madeUpToken && !before.madeUpToken) announce(url, served.madeUpToken);
    }
    if ((await event) === "crash")
      throw new UserError("The Workers runtime ended unexpectedly. Start Fleetlamp again.");
  } finally {
    await front?.close();
    await workerd.close();
  }
}

function reportNotReloaded(error: unknown): undefined {
  console.error(`${messageOf(error)}\nThe config was not reloaded. The previous one is still served.`);
}

/** Tries the address first, so that a second instance is refused before it reads any cluster. */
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

function announce(url: string, token: string | undefined): void {
  console.log(`Status page:    ${url}/`);
  console.log(`Operator pages: ${url}/ops/${token ? `#token=${token}` : ""}`);
  if (token)
    console.log("\nThat link holds an admin token made up for this run. Set FLEETLAMP_ADMIN_TOKEN to choose one.");
  console.log("Press Ctrl-C to stop.");
}
