import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "./process.ts";

/** The built `fleetlamp agent`, given an API server's address, CA and token as a pod is. Resolves once it has connected. */
export async function startAgentProcess({ args, secret, api, cwd }) {
  const folder = mkdtempSync(join(cwd, "serviceaccount-"));
  writeFileSync(join(folder, "token"), api.token);
  writeFileSync(join(folder, "ca.crt"), api.ca);
  const { hostname, port } = new URL(api.url);
  const env = { FLEETLAMP_AGENT_SECRET: secret, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  const { child, seen, closed } = launch([...args, "--service-account", folder], { cwd, env });
  while (!seen.stdout.includes('"connected"')) {
    if (child.exitCode !== null) throw new Error(`The agent ended before it connected:\n${seen.output}`);
    await sleep(20);
  }
  return {
    output: () => seen.output,
    /** The most memory that it has held, in bytes. Linux only. */
    peakMemory: () => 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]),
    /** Gives the exit code. */
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return closed;
    },
  };
}
