import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ADMIN_TOKEN, clientOf, READ_TOKEN } from "./fleetlamp.ts";
import { launch, startCommand } from "./process.ts";
import { freePorts } from "./programs.ts";

/** `fleetlamp serve`, as built, over real control planes. `planes` has them by cluster name, and all have env=prod. */
export async function serveControlPlanes(planes) {
  const cwd = await mkdtemp(join(tmpdir(), "fleetlamp-"));
  const each = (describe) => Object.entries(planes).map(([name, plane]) => ({ name, ...describe(plane, name) }));
  const kubeconfig = {
    clusters: each(({ url, ca }) => ({ cluster: { server: url, "certificate-authority-data": btoa(ca) } })),
    users: each(({ token }) => ({ user: { token } })),
    contexts: each((_, name) => ({ context: { cluster: name, user: name } })),
  };
  const config = { clusters: each((_, name) => ({ context: name, labels: { env: "prod" } })) };
  await writeFile(join(cwd, "kubeconfig"), JSON.stringify(kubeconfig));
  await writeFile(join(cwd, "fleetlamp.yaml"), JSON.stringify(config));

  const [port] = await freePorts(1);
  let server = await startCommand(["serve", "--kubeconfig", "kubeconfig", "--port", String(port)], {
    cwd,
    env: { FLEETLAMP_ADMIN_TOKEN: ADMIN_TOKEN, FLEETLAMP_READ_TOKEN: READ_TOKEN },
  });
  const client = clientOf(server.url);
  return {
    ...client,
    refreshAll: () => Promise.all(Object.keys(planes).map(client.refresh)),
    /** Runs `fleetlamp wait`. The promise has what was `printed` so far, and `ended` is set once the command has. */
    wait(name, revision, ...flags) {
      const env = { FLEETLAMP_URL: server.url, FLEETLAMP_TOKEN: READ_TOKEN };
      const { seen, closed } = launch(["wait", name, "--revision", revision, ...flags], { cwd, env });
      const running = closed.then((code) => ({ code, ...seen }));
      running.finally(() => Object.assign(running, { ended: true }));
      return Object.assign(running, { printed: () => seen.output });
    },
    kill: () => server.kill(),
    /** Kills it if it still runs, and starts it again on the same port and data. */
    async restart() {
      server = await server.restart();
    },
    close: () => server.stop().then(() => rm(cwd, { recursive: true })),
  };
}
