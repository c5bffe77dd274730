import { DAY, MINUTE } from "../../../shared/lib/time.ts";
import type { ClusterPhase } from "../paralus/record.ts";
import type { Scene } from "../scene.ts";
import type { AppSpec } from "../world/app.ts";
import { generalNode } from "../world/nodes.ts";
import { REMOTE_SITES, type Site } from "../world/sites.ts";

const SYSTEM: AppSpec[] = [
  {
    name: "kube-proxy",
    namespace: "kube-system",
    kind: "DaemonSet",
    image: "kube-proxy:v1.33.5",
    replicas: 0,
    cpu: 100,
    memory: 128,
  },
  {
    name: "node-exporter",
    namespace: "monitoring",
    kind: "DaemonSet",
    image: "node-exporter:v1.9.1",
    replicas: 0,
    cpu: 50,
    memory: 64,
  },
  { name: "coredns", namespace: "kube-system", image: "coredns:v1.12.1", replicas: 2, cpu: 100, memory: 128 },
  { name: "relay-agent", namespace: "paralus-system", image: "relay:v0.1.9", replicas: 1, cpu: 100, memory: 128 },
];

/** This one is read through an agent, as a cluster behind NAT would be. */
const PRIVATE_CLUSTER = "analytics";

const CYCLE = 12 * MINUTE;

/** The clusters: their nodes, their system pods and their place in Paralus. Now and then a node is drained. */
export const infrastructure: Scene = ({ clusters, config, paralus, startedAt, secret, agent, endpoint }) => {
  const register = ({ publicName, ...site }: Site, params: Record<string, string>) =>
    paralus.put({ ...site, params, createdAt: startedAt - (site.phase === "pending" ? 1 : 200) * DAY });

  for (const cluster of Object.values(clusters)) {
    const { name, publicName, labels, platform, nodes } = cluster.site;
    for (let index = 0; index < nodes; index++) {
      const node = generalNode(cluster.site, index);
      cluster.setNode(node.name, { ...node, createdAt: startedAt - (30 - index) * DAY });
    }
    for (const app of SYSTEM) cluster.run(app);

    const { project, description, metro } = cluster.site;
    register(
      { name, project, description, metro, labels },
      { kubernetesProvider: platform, provisionEnvironment: "CLOUD" },
    );
    const published = publicName && {
      publicName,
      group: "Regions",
      publishCapacity: true,
      probe: { http: endpoint(name) },
    };
    const token = () => secret(`${name.toUpperCase().replace("-", "_")}_TOKEN`, cluster.api.token).placeholder;
    const source = name === PRIVATE_CLUSTER ? { agent: agent(cluster) } : { url: cluster.api.url, token: token() };
    config.clusters.push({ name, labels, ...source, ...published });
  }

  for (const site of REMOTE_SITES) {
    const { name, publicName, labels } = site;
    register(site, { kubernetesProvider: "K3S", provisionEnvironment: "ONPREM" });
    if (publicName) config.clusters.push({ name, publicName, labels, group: "Stores" });
  }

  // A visitor may have deleted any cluster through the proxy.
  function report(name: string, phase: ClusterPhase): void {
    const known = paralus.clusters.get(name);
    if (known && known.phase !== "removing") paralus.put({ name, phase });
  }

  function finishRemovals(): void {
    for (const [name, { phase }] of paralus.clusters) if (phase === "removing") paralus.clusters.delete(name);
  }

  const drained = clusters["prod-ap"];
  const { name } = generalNode(drained.site, 4);
  return {
    tick({ cue }) {
      if (cue(2.5 * MINUTE, CYCLE)) drained.setNode(name, { cordoned: true });
      if (cue(3.5 * MINUTE, CYCLE)) drained.setNode(name, { ready: false });
      if (cue(4 * MINUTE, CYCLE)) drained.setNode(name, { ready: true, cordoned: false });
      if (cue(7 * MINUTE, CYCLE)) report("store-osaka", "unreachable");
      if (cue(9 * MINUTE, CYCLE)) report("store-osaka", "connected");
      if (cue(0, MINUTE)) finishRemovals();
    },
  };
};
