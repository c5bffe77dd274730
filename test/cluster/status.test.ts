import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { makeDeployment } from "../../cli/demo/objects.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { clientOf, eventually } from "../support/fleetlamp.ts";
import { startCommand } from "../support/process.ts";

let cwd;
let plane;
let probe;
let probeIsUp;
let served;
let lamp;
/** The running test's own Deployment, and the component that it is annotated with. */
let name;

async function start() {
  cwd = mkdtempSync(join(tmpdir(), "fleetlamp-status-"));
  probeIsUp = true;
  plane = await startControlPlane({ scheduler: true, controllers: true });
  probe = await listenOnLoopback((_, response) => response.writeHead(probeIsUp ? 200 : 503).end());
  await plane.addNode("node", { cpu: "64", memory: "256Gi" });
  const config = {
    refresh: "2s",
    staleAfter: "20s",
    damping: { fail: "0s", recover: "0s" },
    discovery: true,
    clusters: [{ name: "real", context: plane.context, probe: { http: probe.url } }],
  };
  writeFileSync(join(cwd, "fleetlamp.yaml"), JSON.stringify(config));
  served = await startCommand(["serve", "--kubeconfig", plane.kubeconfig], { cwd });
  lamp = clientOf(served.url, served.token);
}

async function stop() {
  await Promise.all([served?.stop(), plane?.stop(), probe?.stop()]);
  rmSync(cwd, { recursive: true, force: true });
}

const statusOfDeployment = async () =>
  (await plane.request("GET", `/apis/apps/v1/namespaces/default/deployments/${name}`)).status;
const scale = (replicas) => plane.kubectl(["scale", `deployment/${name}`, `--replicas=${replicas}`]);

/** The page's verdict once the real controller reports these counts. Absent counts are zero. */
async function verdictAt(counts) {
  const zeroes = { replicas: 0, availableReplicas: 0, updatedReplicas: 0 };
  await eventually(async () => expect({ ...zeroes, ...(await statusOfDeployment()) }).toMatchObject(counts));
  await lamp.refresh("real");
  return lamp.statusOf(name);
}

/** Plays the kubelet until the Deployment has settled. */
const settle = (replicas) =>
  eventually(async () => {
    await Promise.all([plane.markPodsReady(), plane.reapPods()]);
    expect(await statusOfDeployment()).toMatchObject({
      replicas,
      updatedReplicas: replicas,
      availableReplicas: replicas,
    });
  });

const incidentCount = async () => (await lamp.visit("/api/incidents")).items.length;

async function create(newName, replicas) {
  name = newName;
  const { status, ...manifest } = makeDeployment(name, { replicas });
  manifest.spec.strategy.rollingUpdate = { maxUnavailable: "50%", maxSurge: 0 };
  await plane.apply(manifest);
}

const publish = () => plane.kubectl(["annotate", `deployment/${name}`, `fleetlamp/component=${name}`]);

/** A Deployment that is already up when it appears on the page. */
async function running(newName, replicas) {
  await create(newName, replicas);
  await settle(replicas);
  await publish();
  expect(await verdictAt({ availableReplicas: replicas })).toBe("operational");
}

describe("with the real Deployment controller", () => {
  beforeAll(start);
  afterAll(stop);

  test("an annotated Deployment appears on the page, and with none available is an outage", async () => {
    await create("checkout", 4);
    await publish();
    expect(await verdictAt({ replicas: 4, availableReplicas: 0 })).toBe("major_outage");
    expect(await lamp.visit("/")).toMatch(/checkout.*Major outage/s);

    await settle(4);
    expect(await verdictAt({ availableReplicas: 4 })).toBe("operational");
    expect((await lamp.get(`/api/components/${name}`)).targets).toHaveLength(1);
  });

  test("a rolling update stays operational, and opens no incident", async () => {
    await running("updated", 4);
    const incidents = await incidentCount();
    await plane.kubectl(["set", "image", `deployment/${name}`, "*=registry.example.com/checkout:2"]);
    expect(await verdictAt({ updatedReplicas: 2, availableReplicas: 2 })).toBe("operational");
    await settle(4);
    expect(await incidentCount()).toBe(incidents);
  });

  test("one drained replica stays operational, and opens no incident", async () => {
    await running("drained", 2);
    const incidents = await incidentCount();
    const { items } = await plane.request("GET", "/api/v1/namespaces/default/pods");
    const pod = items.find(({ metadata }) => metadata.name.startsWith(name)).metadata.name;
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: pod } };
    await plane.request("POST", `/api/v1/namespaces/default/pods/${pod}/eviction`, eviction);
    expect(await verdictAt({ replicas: 2, availableReplicas: 1 })).toBe("operational");
    await settle(2);
    expect(await verdictAt({ availableReplicas: 2 })).toBe("operational");
    expect(await incidentCount()).toBe(incidents);
  });

  test("a scale-up and a scale to zero stay operational, and open no incident", async () => {
    await running("scaled", 2);
    const incidents = await incidentCount();
    await scale(30);
    expect(await verdictAt({ replicas: 30, availableReplicas: 2 })).toBe("operational");
    await scale(0);
    expect(await verdictAt({ replicas: 0 })).toBe("operational");
    expect(await incidentCount()).toBe(incidents);
  });
});

describe("with the API server killed", () => {
  beforeAll(start);
  afterAll(stop);

  test("a component turns unknown once stale, down if the probe fails too, and recovers by itself", async () => {
    await running("checkout", 2);
    const becomes = (status) => eventually(async () => expect(await lamp.statusOf(name)).toBe(status), 120_000);
    await plane.killApiServer();
    expect(await lamp.refresh("real")).toMatchObject({ connection: "unreachable" });
    expect(await lamp.statusOf(name)).toBe("operational");
    await becomes("unknown");
    await eventually(async () => expect((await lamp.get("/api/clusters/real")).stale).toBe(true));
    expect(await lamp.visit("/healthz")).toEqual({ collecting: true });

    probeIsUp = false;
    await becomes("major_outage");
    await plane.startApiServer();
    await eventually(async () => expect((await lamp.get("/api/clusters/real")).connection).toBe("connected"));
    // Unknown is right too, if the outage has cost the controller manager its Lease.
    const recovered = expect.stringMatching(/^(operational|unknown)$/);
    expect((await lamp.get(`/api/components/${name}`)).status).toEqual(recovered);
    // The public model is published at most once a second.
    await eventually(async () => expect(await lamp.statusOf(name)).toEqual(recovered));
  });
});
