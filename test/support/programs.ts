import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const running = new Set<ReturnType<typeof spawn>>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

export function findProgram(name) {
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return join(folder, name);
    } catch {}
  }
  throw new Error(
    `${name} is not on PATH, and this suite needs it. Install it, or run "npm test", which needs only Node.`,
  );
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Runs a program to its end and gives its output. Rejects with what it complained of. */
export async function run(name, args, stdin = "") {
  const child = spawn(findProgram(name), args);
  // A program that fails early never reads its input; its exit code tells why.
  child.stdin.on("error", () => {}).end(stdin);
  const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (code !== 0)
    throw Object.assign(new Error(`${name} ${args.join(" ")} exited with ${code}:\n${stderr}`), { stdout });
  return stdout;
}

/** Starts a server and waits until `isReady` holds. A failure to start carries the end of the server's log. */
export async function startDaemon(name, flags, isReady) {
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const child = spawn(findProgram(name), args, { stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close").then(() => running.delete(child));
  running.add(child);
  let log = "";
  child.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-4000);
  });

  async function kill() {
    child.kill("SIGKILL");
    await closed;
  }

  const deadline = Date.now() + 240_000;
  while (!(await isReady().catch(() => false))) {
    if (!running.has(child) || Date.now() > deadline) {
      await kill();
      throw new Error(`${name} did not become ready:\n${log}`);
    }
    await sleep(250);
  }
  return { kill };
}
