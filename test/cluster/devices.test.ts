import { afterAll, beforeAll, expect, test, vi } from "vitest";
import {
  celSelectors,
  makeClaimTemplate,
  makeDeviceClass,
  makeResourceSlice,
} from "../../cli/demo/capacity/device-objects.ts";
import { makeNode, makePod } from "../../cli/demo/objects.ts";
import { rbacManifest } from "../../cli/manifests/rbac.ts";
import { resolveConfig } from "../../shared/config/config.ts";
import { fit } from "../../shared/planning/fit.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { inventoryOf } from "../support/inventory.ts";
import { watchControlPlane } from "../support/real-fleetlamp.ts";
import { read } from "../unit/planning/fixtures.ts";

const SEEDS = Number(process.env.FLEETLAMP_TEST_SEEDS ?? 40);
const PATIENCE = { timeout: 60_000, interval: 50 };
const GPU = "gpu.example.com";
const NIC = "nic.example.com";
const DRA = "/apis/resource.k8s.io/v1";
const PODS = "/api/v1/namespaces/default/pods";
const LISTS = {
  Node: "/api/v1/nodes",
  Pod: PODS,
  DeviceClass: `${DRA}/deviceclasses`,
  ResourceSlice: `${DRA}/resourceslices`,
  ResourceClaim: `${DRA}/namespaces/default/resourceclaims`,
  ResourceClaimTemplate: `${DRA}/namespaces/default/resourceclaimtemplates`,
};

let plane;
beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true, controllers: ["resourceclaim-controller", "garbagecollector"] });
  await plane.apply([GPU, NIC].map(makeDeviceClass));
});
afterAll(() => plane?.stop());

const list = async (kind) => {
  const { apiVersion, items } = await plane.request("GET", LISTS[kind]);
  return items.map((item) => ({ apiVersion, kind, ...item }));
};

const gpu = (model, gib, rack = 0, version = "1.2.0") => ({
  attributes: { model: { string: model }, "topology.example.com/rack": { int: rack }, firmware: { version } },
  capacity: { memory: { value: `${gib}Gi` } },
});

const claiming = (name, claim, cpu = "100m") => {
  const { status, ...pod } = makePod(name, {
    requests: { cpu },
    podSpec: { resourceClaims: [{ name: "own", ...claim }] },
  });
  return pod;
};

/** Creates pods one at a time until the scheduler refuses one, or `most` are placed. Gives how many it placed. */
async function schedule(pod, most = Number.POSITIVE_INFINITY) {
  // Until the pod's claim exists and the scheduler has seen it, a refusal says nothing about the devices.
  const isRefused = ({ status }) =>
    status.conditions?.some(({ message = "" }) =>
      /cannot allocate|Insufficient|not available on the node/.test(message),
    );
  for (let placed = 0; placed < most; placed++) {
    const name = `${pod.metadata.name}-${placed}`;
    await plane.request("POST", PODS, { ...pod, metadata: { name } });
    const decided = await vi.waitUntil(async () => {
      const latest = await plane.request("GET", `${PODS}/${name}`);
      return (latest.spec.nodeName || isRefused(latest)) && latest;
    }, PATIENCE);
    if (decided.spec.nodeName) continue;
    await plane.request("DELETE", `${PODS}/${name}?gracePeriodSeconds=0`);
    return placed;
  }
  return most;
}

/** Replaces the cluster's contents. The scheduler has seen them once it has given a pod the last device on the last node. */
async function build(id, objects) {
  await plane.request("DELETE", `${PODS}?gracePeriodSeconds=0`);
  for (const kind of ["Node", "ResourceSlice"]) await plane.request("DELETE", LISTS[kind]);
  const last = `last-${id}`;
  const marker = { requests: [{ name: "one", exactly: { deviceClassName: NIC } }] };
  await plane.apply(objects, makeNode(last, { allocatable: { pods: "1" } }), makeResourceSlice(NIC, last, [{}]));
  await plane.apply(makeClaimTemplate(last, "default", marker));
  const pod = claiming(last, { resourceClaimTemplateName: last });
  await plane.request("POST", PODS, {
    ...pod,
    spec: { ...pod.spec, nodeSelector: { "kubernetes.io/hostname": last } },
  });
  await vi.waitUntil(async () => (await plane.request("GET", `${PODS}/${last}`)).spec.nodeName, PATIENCE);
}

const predict = async (pod) =>
  fit(read(JSON.stringify(pod)), inventoryOf((await Promise.all(Object.keys(LISTS).map(list))).flat()));

const SELECTORS = [
  [],
  [`device.attributes["${GPU}"].model == "h100"`],
  [`device.attributes["${GPU}"].model.matches("^(l4|t4)$")`],
  [`device.capacity["${GPU}"].memory.compareTo(quantity("40Gi")) >= 0`],
  [`device.attributes["${GPU}"].firmware.isGreaterThan(semver("1.9.0"))`],
  [`!has(device.attributes["other.example.com"].spare) && device.attributes["topology.example.com"].rack == 1`],
];

function randomCase(seed) {
  let state = seed * 7919 + 17;
  const below = (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return Math.floor(state / 16) % bound;
  };
  const pick = (items) => items[below(items.length)];
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const device = () =>
    gpu(
      ...pick([
        ["h100", 80],
        ["h100", 80],
        ["l4", 24],
      ]),
      below(2),
      pick(["1.2.0", "1.10.0"]),
    );
  const objects = times(2 + below(2), (index) => {
    const name = `n${seed}-${index}`;
    return [
      makeNode(name, { cpu: pick(["2", "8", "8"]) }),
      makeResourceSlice(GPU, name, times(1 + below(6), device)),
      makeResourceSlice(
        NIC,
        name,
        times(below(4), () => ({})),
      ),
    ];
  }).flat();
  const gpus = (more = {}) => ({
    deviceClassName: GPU,
    selectors: celSelectors(...pick(SELECTORS)),
    count: 1 + below(2),
    ...more,
  });
  const one = (name, exactly) => ({ name, exactly });
  const shapes = [
    () => ({ requests: [one("a", gpus())] }),
    () => ({ requests: [one("a", gpus()), one("b", { deviceClassName: NIC })] }),
    () => ({ requests: [one("a", gpus({ count: 1 })), one("b", gpus({ count: 1 }))] }),
    () => ({ requests: [one("a", gpus({ allocationMode: "All", count: undefined }))] }),
    () => ({
      requests: [one("a", gpus({ count: 2 }))],
      constraints: [{ matchAttribute: "topology.example.com/rack" }],
    }),
    () => {
      const model = (name, index, count) => ({
        name,
        ...gpus({ selectors: celSelectors(...SELECTORS[index]), count }),
      });
      return { requests: [{ name: "a", firstAvailable: [model("big", 1, 1), model("small", 2, 2)] }] };
    },
  ];
  return {
    objects,
    devices: shapes[seed % shapes.length](),
    resident: { requests: [one("a", gpus())] },
    residents: below(3),
  };
}

test("on seeded clusters, the scheduler places as many pods as an exact fit says, and no more than a bound", async () => {
  const answers = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { objects, devices, resident, residents } = randomCase(seed);
    const templates = [
      makeClaimTemplate(`probe-${seed}`, "default", devices),
      makeClaimTemplate(`resident-${seed}`, "default", resident),
    ];
    await build(seed, [...objects, ...templates]);
    await schedule(claiming(`resident-${seed}`, { resourceClaimTemplateName: `resident-${seed}` }), residents);
    const probe = claiming(`probe-${seed}`, { resourceClaimTemplateName: `probe-${seed}` }, "900m");
    const { replicas, certainty } = await predict(probe);
    answers.push({ seed, replicas, certainty, placed: await schedule(probe) });
  }
  const exact = answers.filter(({ certainty }) => certainty === "exact");
  const placing = answers.filter(({ placed }) => placed > 0);
  console.info(`Devices: ${exact.length} of ${SEEDS} answers were exact, and ${placing.length} placed a pod.`);
  expect(exact.filter(({ replicas, placed }) => replicas !== placed)).toEqual([]);
  expect(answers.filter(({ replicas, placed }) => replicas < placed)).toEqual([]);
  expect(exact.length).toBeGreaterThan(SEEDS * 0.7);
  expect(placing.length).toBeGreaterThan(SEEDS / 2);
}, 900_000);

test("the replicas that share an allocated claim follow it to its node", async () => {
  const nodes = ["left", "right"].flatMap((name) => [makeNode(name), makeResourceSlice(GPU, name, [gpu("l4", 24)])]);
  const spec = { devices: { requests: [{ name: "a", exactly: { deviceClassName: GPU } }] } };
  const claim = { apiVersion: "resource.k8s.io/v1", kind: "ResourceClaim", metadata: { name: "model" }, spec };
  await build("shared", [...nodes, claim]);
  const pod = (name) => claiming(name, { resourceClaimName: "model" }, "1");
  expect(await predict(pod("first"))).toMatchObject({ replicas: 4, certainty: "upper_bound" });
  await schedule(pod("first"), 1);
  expect(await predict(pod("next"))).toMatchObject({ replicas: 3, certainty: "exact" });
  expect(await schedule(pod("next"))).toBe(3);
});

test("with the role that it prints, Fleetlamp counts the allocated devices and fits a template from the manifest", async () => {
  const slice = makeResourceSlice(GPU, "trainer", [gpu("h100", 80), gpu("h100", 80), gpu("h100", 80), gpu("l4", 24)]);
  const big = {
    requests: [{ name: "a", exactly: { deviceClassName: GPU, selectors: celSelectors(...SELECTORS[3]) } }],
  };
  await build("ledger", [makeNode("trainer"), slice, makeClaimTemplate("big", "default", big)]);
  await schedule(claiming("training", { resourceClaimTemplateName: "big" }), 1);

  const role = rbacManifest(
    resolveConfig({}, () => undefined),
    {},
  );
  await plane.kubectl(["apply", "--filename=-"], role);
  const token = await plane.kubectl(["--namespace=fleetlamp", "create", "token", "fleetlamp"]);
  const lamp = await watchControlPlane(plane, plane.kubeconfigFor(token.trim()));
  try {
    const resource = `${GPU}/devices`;
    const { allocatable, allocated } = (await lamp.capacity()).summary.clusterScheduling.devices;
    expect([allocatable.resources[resource], allocated.resources[resource]]).toEqual(["4", "1"]);
    expect((await lamp.capacity("/history")).points.at(-1).accelerators[resource]).toEqual({
      allocatable: 4,
      requests: 1,
    });

    const items = [
      makeClaimTemplate("pasted", "default", big),
      claiming("new", { resourceClaimTemplateName: "pasted" }),
    ];
    const answer = await lamp.post("/api/clusters/real/capacity/fit", { apiVersion: "v1", kind: "List", items });
    expect(answer).toMatchObject({ replicas: 2, certainty: "exact" });
    expect(answer.nodes[0]).toMatchObject({ name: "trainer", limitedBy: "devices" });
  } finally {
    await lamp.close();
  }
});
