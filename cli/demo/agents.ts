import { SECOND } from "../../shared/lib/time.ts";
import { type AgentOptions, runAgent } from "../agent/agent.ts";
import { sendRequest } from "../kube/request.ts";
import type { FakeCluster } from "./kubernetes/server.ts";
import type { DemoFleet } from "./scene.ts";
import type { DemoCluster } from "./world/cluster.ts";

/** The demo goes on without an agent that takes longer than this, and the cluster's page then says so. */
const LONGEST_WAIT = 30 * SECOND;

/** What the agent of a simulated cluster reads. */
export const connectionTo = ({ url, token }: Pick<FakeCluster, "url" | "token">): AgentOptions["cluster"] => ({
  get: (path, headers, signal) =>
    sendRequest(new URL(url + path), { headers: { ...headers, authorization: `Bearer ${token}` }, signal }),
});

/** The real agent, run in the demo's own process for each cluster that is added. */
export function demoAgents(makeSecret: DemoFleet["secret"]) {
  const agents: Pick<AgentOptions, "name" | "secret" | "cluster">[] = [];
  const running: Promise<void>[] = [];
  const stop = new AbortController();
  return {
    add({ site: { name }, api }: DemoCluster): string {
      const { value, placeholder } = makeSecret(`${name.toUpperCase().replaceAll("-", "_")}_AGENT_SECRET`);
      agents.push({ name, secret: value, cluster: connectionTo(api) });
      return placeholder;
    },
    /** Resolves once they have connected. `groups` are those of the config's custom kinds. */
    async connect(url: string, groups: string[]): Promise<void> {
      const start = (agent: (typeof agents)[number]) =>
        new Promise<void>((resolve) => {
          setTimeout(resolve, LONGEST_WAIT).unref();
          const log: AgentOptions["log"] = ({ event }) => event === "connected" && resolve();
          running.push(runAgent({ ...agent, url, groups, log }, stop.signal));
        });
      await Promise.all(agents.map(start));
    },
    async stop(): Promise<void> {
      stop.abort();
      await Promise.all(running);
    },
  };
}
