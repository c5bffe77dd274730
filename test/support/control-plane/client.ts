import { once } from "node:events";
import { Agent, request as httpsRequest } from "node:https";
import { expect } from "vitest";
import { makeNode } from "../../../cli/demo/objects.ts";
import { eventually } from "../fleetlamp.ts";

const MERGE = "application/merge-patch+json";

/** An administrator's client for a real API server. */
export function createClient({ url, ca, token }) {
  const agent = new Agent({ ca, keepAlive: true, maxSockets: 16 });

  /** Gives the parsed body. Anything but a 2xx rejects, with `status` and `body` on the error. */
  async function request(method, path, body?, type = method === "PATCH" ? MERGE : "application/json") {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": type };
    const sent = httpsRequest(url + path, { method, agent, headers }).end(body && JSON.stringify(body));
    const [response] = await once(sent, "response");
    const text = Buffer.concat(await response.toArray()).toString();
    const answer = response.headers["content-type"]?.includes("json") ? JSON.parse(text) : text;
    const status = response.statusCode;
    if (status < 300) return answer;
    throw Object.assign(new Error(`${method} ${path}: ${status} ${answer.message ?? text}`), { status, body: answer });
  }

  const discovered = new Map();
  async function locate({ apiVersion, kind, metadata }) {
    const root = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    const find = () => discovered.get(root)?.find((type) => type.kind === kind && !type.name.includes("/"));
    if (!find()) discovered.set(root, (await request("GET", root)).resources);
    const type = find();
    if (!type) throw new Error(`The API server does not serve ${kind} in ${apiVersion}`);
    const scope = type.namespaced ? `/namespaces/${metadata.namespace ?? "default"}` : "";
    const hasStatus = discovered.get(root).some(({ name }) => name === `${type.name}/status`);
    return { path: `${root}${scope}/${type.name}/${metadata.name}`, hasStatus };
  }

  /** Server-side apply, in order, and then each manifest's status. Gives the stored objects. */
  async function apply(...manifests) {
    const stored = [];
    for (const manifest of manifests.flat()) {
      const { path, hasStatus } = await locate(manifest);
      const { uid, resourceVersion, generation, creationTimestamp, managedFields, ...metadata } = manifest.metadata;
      const send = (target) =>
        request(
          "PATCH",
          `${target}?fieldManager=test&force=true`,
          { ...manifest, metadata },
          "application/apply-patch+yaml",
        );
      const object = await send(path);
      const { status } = manifest;
      stored.push(status && hasStatus ? await request("PATCH", `${path}/status`, { status }) : object);
    }
    return stored;
  }

  /**
   * Waits until discovery lists every custom resource, which it does once the definition is established.
   * `kubectl wait` cannot do this: it fails at once on a definition that has no conditions yet.
   */
  const customResourcesServed = () =>
    eventually(async () => {
      const { items } = await request("GET", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions");
      const { groups } = await request("GET", "/apis");
      const listed = groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion));
      for (const { spec } of items) {
        for (const { name: version } of spec.versions.filter(({ served }) => served)) {
          expect(listed).toContain(`${spec.group}/${version}`);
          const { resources } = await request("GET", `/apis/${spec.group}/${version}`);
          expect(resources.map(({ name }) => name)).toContain(spec.names.plural);
        }
      }
    });

  /** Plays the kubelet for the bound pods that `wanted` picks. Gives their names. */
  async function markPodsReady({ namespace, wanted = (_pod) => true, ready = true } = {}) {
    const { items } = await request("GET", `/api/v1${namespace ? `/namespaces/${namespace}` : ""}/pods`);
    const status = ready ? "True" : "False";
    const reported = (pod) => pod.status.conditions?.find(({ type }) => type === "Ready")?.status;
    const pods = items.filter(
      (pod) => pod.spec.nodeName && !pod.metadata.deletionTimestamp && reported(pod) !== status && wanted(pod),
    );
    const conditions = [{ type: "Ready", status, lastTransitionTime: new Date().toISOString() }];
    for (const { metadata } of pods) {
      const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/status`;
      const patch = { status: { phase: "Running", conditions } };
      await request("PATCH", path, patch, "application/strategic-merge-patch+json").catch(unlessGone);
    }
    return pods.map(({ metadata }) => metadata.name);
  }

  /** Plays the kubelet for terminating pods, which otherwise stay for ever. */
  async function reapPods() {
    const { items } = await request("GET", "/api/v1/pods");
    for (const { metadata } of items.filter((pod) => pod.metadata.deletionTimestamp)) {
      const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}?gracePeriodSeconds=0`;
      await request("DELETE", path).catch(unlessGone);
    }
  }

  /** Deletes every object in these collections at once, with no grace period. */
  async function clear(...collections) {
    for (const path of collections) await request("DELETE", `${path}?gracePeriodSeconds=0`);
  }

  /**
   * Empties a namespace of its workloads and pods. The garbage collector deletes the owned pods, because a controller
   * that has yet to hear of its own deletion would replace a pod that the test deleted.
   */
  async function removeWorkloads(namespace) {
    const pods = `/api/v1/namespaces/${namespace}/pods`;
    const apps = `/apis/apps/v1/namespaces/${namespace}`;
    await clear(`${apps}/deployments`, `${apps}/daemonsets`);
    await eventually(async () => {
      await reapPods();
      expect((await request("GET", `${apps}/replicasets`)).items).toEqual([]);
      expect((await request("GET", pods)).items.filter(({ metadata }) => metadata.ownerReferences)).toEqual([]);
    });
    await clear(pods);
  }

  const addNode = async (name, options?) => (await apply(makeNode(name, options)))[0];

  return {
    request,
    apply,
    customResourcesServed,
    clear,
    removeWorkloads,
    addNode,
    markPodsReady,
    reapPods,
    close: () => agent.destroy(),
  };
}

function unlessGone(error) {
  if (error.status !== 404) throw error;
}
