import { randomUUID } from "node:crypto";
import { LANGUAGE_CODES } from "../../shared/languages/languages.ts";
import { demoAgents } from "./agents.ts";
import { startDemoIdentityProvider } from "./identity-provider.ts";
import { startDemoInbox } from "./inbox.ts";
import { startFakeCluster } from "./kubernetes/server.ts";
import { listenOnLoopback } from "./loopback.ts";
import { startFakeParalus } from "./paralus/server.ts";
import type { DemoConfig, DemoFleet } from "./scene.ts";
import { DemoCluster } from "./world/cluster.ts";
import { DIRECT_SITES } from "./world/sites.ts";

/** How long a simulated service takes to answer, so that its response times look like those of a real one. */
export const ENDPOINT_DELAY = 120;

/** The simulated servers, still empty, and the part of the config that no scene owns. */
export async function buildStage(startedAt: number, url?: string) {
  const variables: Record<string, string> = {};
  function secret(name: string, value: string = randomUUID()) {
    variables[name] = value;
    return { value, placeholder: `\${${name}}` };
  }

  const checks = new Map<string | undefined, () => boolean>();
  const web = await listenOnLoopback((request, response) => {
    setTimeout(() => response.writeHead(checks.get(request.url)?.() ? 200 : 503).end(), ENDPOINT_DELAY);
  });
  function endpoint(name: string, isUp = () => true): string {
    checks.set(`/${name}/healthz`, isUp);
    return `${web.url}/${name}/healthz`;
  }

  const running = await Promise.all(
    DIRECT_SITES.map(
      async (site) =>
        new DemoCluster(site, await startFakeCluster({ token: randomUUID(), version: site.version }), startedAt),
    ),
  );
  const clusters = Object.fromEntries(running.map((cluster) => [cluster.site.name, cluster])) as DemoFleet["clusters"];
  const paralus = await startFakeParalus({ projects: ["online", "stores"] });
  const identityProvider = await startDemoIdentityProvider();
  const inbox = await startDemoInbox();

  const config: DemoConfig = {
    title: "Example Shop status",
    url,
    description: "How the shop, its stores and its API are doing.",
    notice: "This is a demo. The clusters, the shop and their history are simulated.",
    languages: LANGUAGE_CODES,
    refresh: "10s",
    staleAfter: "90s",
    damping: { fail: "15s", recover: "15s" },
    signIn: identityProvider.config,
    paralus: {
      ...paralus.config,
      apiKey: secret("PARALUS_API_KEY", paralus.config.apiKey).placeholder,
      apiSecret: secret("PARALUS_API_SECRET", paralus.config.apiSecret).placeholder,
      allowWrites: true,
    },
    clusters: [],
    components: [],
    resources: [],
    maintenance: [],
    webhooks: [],
  };

  const agents = demoAgents(secret);
  const fleet: DemoFleet = { startedAt, config, clusters, paralus, inbox, secret, agent: agents.add, endpoint };
  const servers = [agents, web, paralus, identityProvider, inbox, ...running.map(({ api }) => api)];
  return {
    fleet,
    variables,
    connectAgents: agents.connect,
    stop: () => Promise.all(servers.map((server) => server.stop())),
  };
}
