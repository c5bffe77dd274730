import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const BUILT = [process.execPath, resolve("dist/cli/fleetlamp.js")];

const groups = new Set<number>();
process.on("exit", () => {
  for (const group of groups) signalGroup(group, "SIGKILL");
});

/** False once no process of the group is left. */
function signalGroup(group, signal) {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** In a process group of its own, with none of this machine's tokens, kubeconfig or Cloudflare sign-in. */
export function launch(args, { cwd, env = {}, program = BUILT }) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(FLEETLAMP|CLOUDFLARE|CF)_/.test(name));
  const isolated = { KUBECONFIG: join(cwd, "no-kubeconfig"), XDG_CONFIG_HOME: join(cwd, ".config"), NO_COLOR: "1" };
  const child = spawn(program[0], [...program.slice(1), ...args], {
    cwd,
    detached: true,
    env: { ...Object.fromEntries(inherited), ...isolated, ...env },
  });
  groups.add(child.pid);
  const seen = { stdout: "", stderr: "", output: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      seen[name] += text;
      seen.output += text;
    });
  }
  const closed = once(child, "close").then(([code]) => code);
  closed.finally(() => signalGroup(child.pid, 0) || groups.delete(child.pid));
  return { child, seen, closed };
}

/** Runs the built command to its end in the folder `cwd`. Gives `{ code, stdout, stderr, output }`. */
export async function runCommand(args, { stdin = "", ...options }) {
  const { child, seen, closed } = launch(args, options);
  child.stdin.on("error", () => {}).end(stdin);
  const code = await closed;
  return { code, ...seen };
}

/** Starts `serve` or `demo` on a free port in the folder `cwd`, which also holds its data, and waits for its URL. */
export async function startCommand(args, options) {
  const { child, seen, closed } = launch([...args, ...(args.includes("--port") ? [] : ["--port", "0"])], options);
  while (!/Ctrl-C|Ready on/.test(seen.stdout)) {
    if (child.exitCode !== null || child.signalCode)
      throw new Error(`It ended before it was ready:\n${await closed.then(() => seen.output)}`);
    await sleep(50);
  }
  const [url] = /http:\/\/[^\s/]+/.exec(seen.stdout);
  const token = /#token=(\S+)/.exec(seen.stdout)?.[1] ?? options.env?.FLEETLAMP_ADMIN_TOKEN;

  /** Signals the whole group, as a terminal does, and gives the exit code. */
  function stop(signal = "SIGINT") {
    signalGroup(child.pid, signal);
    return closed;
  }

  return {
    url,
    token,
    pid: child.pid,
    closed,
    output: () => seen.output,
    /** Requests a path with the admin token. */
    fetch: (path, init = {}) =>
      fetch(url + path, { ...init, headers: { Authorization: `Bearer ${token}`, ...init.headers } }),
    isAnyProcessLeft: () => signalGroup(child.pid, 0),
    stop,
    kill: () => stop("SIGKILL"),
    /** Kills it if it still runs, and gives a new process on the same data folder. Its port may differ. */
    restart: () => stop("SIGKILL").then(() => startCommand(args, options)),
  };
}
