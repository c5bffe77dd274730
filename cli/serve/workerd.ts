import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import * as z from "zod";
import { MINUTE } from "../../shared/lib/time.ts";
import { UserError } from "../errors.ts";
import { workerdProgram } from "../package.ts";
import { type Service, startServices } from "./services.ts";
import { type WorkerSettings, writeWorkerdConfig } from "./workerd-config.ts";

export interface WorkerdOptions extends WorkerSettings {
  bridge?: Service;
  /** Without it, all data is lost when the runtime stops. */
  dataDir?: string;
  /** Drops the Worker's log. */
  quiet?: boolean;
}

export interface Workerd {
  url: URL;
  /** Resolves when the process ends, for whatever reason, with the signal that ended it. */
  ended: Promise<NodeJS.Signals | null>;
  close(): Promise<void>;
}

/**
 * Runs the Worker in workerd, on loopback. Miniflare would do this too, but it and its routing Workers take as much
 * memory and time as Fleetlamp itself.
 */
export async function startWorkerd({ bridge, dataDir, quiet, ...worker }: WorkerdOptions): Promise<Workerd> {
  const scratch = () => mkdtemp(join(tmpdir(), "fleetlamp-"));
  const remove = (folder: string) => rm(folder, { recursive: true, force: true });
  const configFolder = await scratch();
  const objects = dataDir ? join(dataDir, "objects") : await scratch();
  const services = await startServices(bridge);
  let running: ReturnType<typeof launch> | undefined;
  let cronTimer: NodeJS.Timeout | undefined;

  async function close(): Promise<void> {
    clearInterval(cronTimer);
    // On SIGTERM workerd would wait for every connection. Each acknowledged write is on disk already.
    running?.child.kill("SIGKILL");
    await running?.ended;
    services.close();
    if (!dataDir) await remove(objects);
  }

  try {
    await mkdir(objects, { recursive: true });
    running = launch(await writeWorkerdConfig(configFolder, worker, services), objects, quiet);
    const { entry, cron } = await listening(running.child);
    await trigger(cron);
    cronTimer = setInterval(() => trigger(cron).catch(() => undefined), MINUTE);
    return { url: entry, ended: running.ended, close };
  } catch (error) {
    await close();
    throw error;
  } finally {
    // It holds the secrets, and workerd reads it only once.
    await remove(configFolder);
  }
}

function launch(configFile: string, objects: string, quiet = false) {
  const log = quiet ? "ignore" : "inherit";
  const child = spawn(
    workerdProgram(),
    ["serve", configFile, `--directory-path=objects=${objects}`, "--control-fd=3"],
    {
      stdio: ["ignore", log, log, "pipe"],
      env: { ...process.env, TZ: "UTC" },
    },
  );
  child.once("spawn", () => killWithThisProcess(child));
  const ended = new Promise<NodeJS.Signals | null>((resolve) => {
    child.on("exit", (_, signal) => resolve(signal)).on("error", () => resolve(null));
  });
  return { child, ended };
}

/**
 * No handler runs on SIGKILL, and workerd would go on writing to the data folder. So a shell waits on a pipe from this
 * process, and kills workerd when the pipe closes.
 */
function killWithThisProcess(child: ChildProcess): void {
  const shell = spawn("sh", ["-c", 'read _; kill -KILL "$0"', `${child.pid}`], { stdio: ["pipe", "ignore", "ignore"] });
  // A minimal container has no shell, but there every process ends with the first.
  shell.on("error", () => undefined);
  child.once("exit", () => shell.kill("SIGKILL"));
}

const ListenEvent = z.object({ event: z.literal("listen"), socket: z.string(), port: z.number() });

const notStarted = () => new UserError("The Workers runtime did not start. Its own message, if it gave one, is above.");

/** workerd reports the port of each socket on its control pipe. */
async function listening(child: ChildProcess): Promise<{ entry: URL; cron: URL }> {
  const urls: Record<string, URL> = {};
  for await (const line of createInterface(child.stdio[3] as Readable)) {
    const event = ListenEvent.safeParse(JSON.parse(line)).data;
    if (event) urls[event.socket] = new URL(`http://127.0.0.1:${event.port}`);
    if (urls.entry && urls.cron) return { entry: urls.entry, cron: urls.cron };
  }
  throw notStarted();
}

/** workerd has no cron triggers. The first run also opens the stored data, so it shows whether the Worker can serve. */
async function trigger(cron: URL): Promise<void> {
  const [response] = await once(get(cron, { agent: false }), "response").catch(() => []);
  if (response?.resume().statusCode !== 200) throw notStarted();
}
