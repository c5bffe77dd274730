import { vi } from "vitest";
import { makeNode, makePod } from "../../cli/demo/objects.ts";
import { inventoryOf } from "./inventory.ts";
import { NAMESPACES } from "./random-cluster.ts";

const PATIENCE = { timeout: 60_000, interval: 50 };
const KINDS = { nodes: "Node", pods: "Pod", namespaces: "Namespace", limitranges: "LimitRange" };

export const podsIn = (namespace) => `/api/v1/namespaces/${namespace}/pods`;

/** Builds small clusters on a control plane with a scheduler, one after another, and watches what it does with pods. */
export function schedulerRig(plane) {
  const create = (pod) => plane.request("POST", podsIn(pod.metadata.namespace), pod);

  async function build({ nodes, residents }) {
    for (const name of ["default", ...Object.keys(NAMESPACES)]) {
      await plane.request("DELETE", `${podsIn(name)}?gracePeriodSeconds=0`);
    }
    await plane.request("DELETE", "/api/v1/nodes");
    await Promise.all(nodes.map((node) => plane.request("POST", "/api/v1/nodes", node)));
    await Promise.all(
      residents.map(async ({ pod, fate }) => {
        const { metadata } = await create(pod);
        const path = `${podsIn(metadata.namespace)}/${metadata.name}`;
        if (fate === "terminating") await plane.request("DELETE", path);
        else if (fate) await plane.request("PATCH", `${path}/status`, { status: { phase: fate } });
      }),
    );
    await waitForScheduler(`last-${nodes[0].metadata.name}`);
  }

  /** The scheduler sees nodes in order, and pods too. Once it has bound the last pod to the last node, it has seen all. */
  async function waitForScheduler(name) {
    await plane.request("POST", "/api/v1/nodes", makeNode(name, { allocatable: { pods: "1" } }));
    await create(makePod(name, { podSpec: { nodeSelector: { "kubernetes.io/hostname": name } } }));
    const latest = () => plane.request("GET", `${podsIn("default")}/${name}`);
    await vi.waitUntil(async () => (await latest()).spec.nodeName, PATIENCE);
  }

  async function readInventory() {
    const lists = Object.entries(KINDS).map(async ([plural, kind]) => {
      const { items } = await plane.request("GET", `/api/v1/${plural}`);
      return items.map((item) => ({ apiVersion: "v1", kind, ...item }));
    });
    return inventoryOf((await Promise.all(lists)).flat());
  }

  /** The namespace's pods with a generated name, once the scheduler has bound or refused each of them. */
  function decidedPods(namespace) {
    const isRefused = ({ status }) => status.conditions?.some(({ reason }) => reason === "Unschedulable");
    return vi.waitUntil(async () => {
      const { items } = await plane.request("GET", podsIn(namespace));
      const probes = items.filter(({ metadata }) => metadata.generateName);
      return probes.every((pod) => pod.spec.nodeName || isRefused(pod)) && probes;
    }, PATIENCE);
  }

  return { create, build, waitForScheduler, readInventory, decidedPods };
}
