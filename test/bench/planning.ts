import { node, pod } from "../../cli/demo/objects.ts";
import { decodeChunk, encodeChunks } from "../../functions/collector/chunks.ts";
import { fit } from "../../shared/capacity/planning/fit.ts";
import { resilience } from "../../shared/capacity/planning/resilience/resilience.ts";
import { sortBy } from "../../shared/collections.ts";
import { createInventory, recordKey } from "../../shared/resources/inventory.ts";
import { node as nodeKind } from "../../shared/resources/node.ts";
import { pod as podKind } from "../../shared/resources/pod.ts";
import { KINDS } from "../../shared/resources/registry.ts";
import { apartBy, HOSTNAME, read, spreadBy, web, ZONE } from "../unit/planning/fixtures.ts";

const NODES = 5000;
const PODS = 150_000;

/** Two workloads in five have anti-affinity or a spread. Each answer decodes the stored records afresh. */
function clusterOf(workloads, cpu) {
  const nodes = Array.from({ length: NODES }, (_, n) =>
    nodeKind.read(node(`node-${n}`, { zone: "abc"[n % 3], cpu, memory: "128Gi" })),
  );
  const replicas = PODS / workloads;
  const pods = Array.from({ length: workloads }, (_, w) => {
    const labels = { app: `app-${w}` };
    const podSpec = [apartBy(HOSTNAME, labels), spreadBy([ZONE], labels, { nodeTaintsPolicy: "Honor" })][w % 5];
    const owner = { apiVersion: "apps/v1", kind: "ReplicaSet", metadata: { name: `app-${w}` } };
    const requests = { cpu: `${100 + (w % 17) * 50}m`, memory: `${128 + (w % 31) * 64}Mi` };
    const record = podKind.read(
      pod("", { node: "any", namespace: `team-${w % 200}`, labels, owner, requests, podSpec }),
    );
    const nodeName = (r) => `node-${(w * replicas + r) % NODES}`;
    return Array.from({ length: replicas }, (_, r) => ({ ...record, name: `app-${w}-${r}`, nodeName: nodeName(r) }));
  }).flat();
  const chunks = new Map([
    [nodeKind, [...encodeChunks(sortBy(nodes, recordKey))]],
    [podKind, [...encodeChunks(sortBy(pods, recordKey))]],
  ]);
  return () =>
    createInventory(
      KINDS,
      () => ({ state: "available" }),
      (kind) => (chunks.get(kind) ?? []).flatMap(({ body }) => decodeChunk(body)),
    );
}

function measure(name, work) {
  globalThis.gc?.();
  const before = process.cpuUsage();
  const answer = work();
  const { user, system } = process.cpuUsage(before);
  console.log(`${name}: ${Math.round((user + system) / 1000)} ms of CPU (${answer})`);
}

const template = read(JSON.stringify(web({ ...apartBy(HOSTNAME), ...spreadBy([ZONE, HOSTNAME]) })));
for (const [workloads, cpu] of [
  [15_000, "32"],
  [15_000, "23"],
  [15_000, "18"],
  [150, "32"],
]) {
  const load = clusterOf(workloads, cpu);
  console.log(`\n${NODES} nodes of ${cpu} cores, ${PODS} pods, ${workloads} workloads`);
  measure("fit", () => `${fit(template, load()).replicas} replicas`);
  measure("resilience", () => resilience(load()).zones.map(({ verdict }) => verdict));
}
