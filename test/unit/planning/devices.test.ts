import { expect, test } from "vitest";
import {
  celSelectors,
  makeAllocatedClaim,
  makeClaimTemplate,
  makeDeviceClass,
  makeResourceSlice,
} from "../../../cli/demo/capacity/device-objects.ts";
import { makeNode, makePod } from "../../../cli/demo/objects.ts";
import { indexCapacity } from "../../../shared/capacity/capacity-index.ts";
import { snapshotOf } from "../../../shared/capacity/snapshot.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { compileSelector } from "../../../shared/planning/devices/selectors.ts";
import { fit } from "../../../shared/planning/fit.ts";
import { forecastOf } from "../../../shared/planning/history/forecast.ts";
import { withSample } from "../../../shared/planning/history/peaks.ts";
import { sampleLevels } from "../../../shared/planning/history/sample.ts";
import { inventoryOf } from "../../support/inventory.ts";
import { askFleet, read } from "./fixtures.ts";

const GPU = "gpu.example.com";
const DEVICES = `${GPU}/devices`;
const SERVED = Object.fromEntries(
  ["ResourceSlice", "DeviceClass", "ResourceClaim", "ResourceClaimTemplate"].map((kind) => [
    kind,
    { state: "available" },
  ]),
);
const clusterOf = (objects, coverage = {}) =>
  inventoryOf([makeDeviceClass(GPU), ...objects], { ...SERVED, ...coverage });
const slice = (node, count, spec = {}, name = node) => {
  const made = makeResourceSlice(GPU, node, Array(count).fill({}));
  return { ...made, metadata: { name }, spec: { ...made.spec, ...spec } };
};
const ledgerOf = (...args) =>
  snapshotOf(indexCapacity({ cluster: "prod", at: 0, inventory: clusterOf(...args) })).summary.clusterScheduling;
const template = (exactly = {}) =>
  makeClaimTemplate("gpu", "default", { requests: [{ name: "a", exactly: { deviceClassName: GPU, ...exactly } }] });
const claimant = makePod("web", { podSpec: { resourceClaims: [{ name: "gpu", resourceClaimTemplateName: "gpu" }] } });
const fitIn = (objects, coverage = {}, pod = claimant) => fit(read(JSON.stringify(pod)), clusterOf(objects, coverage));

test("the ledger counts a pool's newest generation, a shared device once, and no admin access", () => {
  const admin = makeAllocatedClaim("monitor", "default", GPU, "a", 1);
  admin.status.allocation.devices.results[0].adminAccess = true;
  const { devices } = ledgerOf([
    makeNode("a"),
    slice("a", 8, {}, "old"),
    slice("a", 4, { pool: { name: "a", generation: 2, resourceSliceCount: 1 } }),
    ...["one", "two"].map((name) => makeAllocatedClaim(name, "default", GPU, "a", 0)),
    admin,
  ]);
  expect(devices).toMatchObject({
    allocatable: { resources: { [DEVICES]: "4" }, certainty: "exact" },
    allocated: { resources: { [DEVICES]: "1" } },
  });
});

test("an incomplete pool makes the ledger a lower bound, and unread claims leave no device looking free", () => {
  const partial = slice("b", 2, { pool: { name: "b", generation: 1, resourceSliceCount: 2 } });
  const { devices } = ledgerOf([makeNode("a"), makeNode("b"), slice("a", 4), partial], {
    ResourceClaim: { state: "denied" },
  });
  expect(devices.allocatable).toMatchObject({ resources: { [DEVICES]: "4" }, certainty: "lower_bound" });
  expect(devices.allocated).toBeUndefined();
});

test("the room on a dead node, and its devices, are unusable", () => {
  const { unusableRoom, allocatable, devices } = ledgerOf([
    makeNode("up"),
    makeNode("dead", { ready: false }),
    makePod("stranded", { node: "dead", requests: { cpu: "1" } }),
    slice("dead", 2),
  ]);
  expect([allocatable.resources.cpu, unusableRoom.resources.cpu]).toEqual(["8", "3"]);
  expect(devices.unusableRoom.resources).toEqual({ [DEVICES]: "2" });
  expect(ledgerOf([makeNode("up")]).unusableRoom).toBeUndefined();
});

test("a pod takes its devices from one node", () => {
  const answer = fitIn([makeNode("a"), makeNode("b"), slice("a", 5), slice("b", 1), template({ count: 2 })]);
  expect(answer).toMatchObject({ replicas: 2, certainty: "exact" });
});

test.each([
  ["ResourceClaimTemplate gpu does not exist", []],
  ["DeviceClass tpu does not exist", [template({ deviceClassName: "tpu" })]],
])("nothing fits when %s", (detail, objects) => {
  expect(fitIn([makeNode("a"), slice("a", 4), ...objects]).nodes).toEqual([
    { name: "a", replicas: 0, limitedBy: "devices", detail },
  ]);
});

test.each([
  ["claims cannot be read", 40, [slice("a", 2), template()], { ResourceClaim: { state: "denied" } }],
  ["a device is tainted", 1, [makeResourceSlice(GPU, "a", [{ taints: [{ key: "broken" }] }]), template()]],
  ["a selector is not understood", 2, [slice("a", 2), template({ selectors: celSelectors("isFancy(device)") })]],
  ["nodes compete for devices", 3, [makeNode("b"), slice("a", 3, { nodeName: undefined, allNodes: true }), template()]],
])("the answer is an upper bound when %s", (_, replicas, objects, coverage = {}) => {
  expect(fitIn([makeNode("a"), ...objects], coverage)).toMatchObject({ replicas, unmodelled: ["dynamic_resources"] });
});

test("a scenario counts the devices that stand in for an extended resource, and does not call them lacking", async () => {
  const mapped = { ...makeDeviceClass("mapped"), spec: { extendedResourceName: "example.com/gpu" } };
  const containers = [{ name: "web", image: "web", resources: { limits: { "example.com/gpu": "1" } } }];
  const manifest = JSON.stringify(makePod("web", { podSpec: { containers } }));
  const main = clusterOf([makeNode("a"), slice("a", 3), mapped]);
  const [answer] = (await askFleet({ steps: [{ add: { manifest } }] }, { main })).clusters;
  expect(answer).toMatchObject({ verdict: "at_risk", placed: 1, unmodelled: ["dynamic_resources"] });
});

test("a class can stand in for an extended resource", () => {
  const mapped = { ...makeDeviceClass("mapped"), spec: { extendedResourceName: "example.com/gpu" } };
  const pod = makePod("web", { requests: { "example.com/gpu": "1" } });
  expect(fitIn([makeNode("a"), slice("a", 3), mapped], {}, pod)).toMatchObject({
    replicas: 3,
    certainty: "upper_bound",
  });
});

test.each([
  [`device.attributes["${GPU}"].model.lowerAscii().matches("^.*a100.*$")`, true],
  [`device.capacity["${GPU}"].memory == quantity("81920Mi")`, true],
  [`device.attributes["${GPU}"].firmware.isLessThan(semver("1.9.0"))`, false],
  [`device.attributes["${GPU}"].?cores.orValue(0) > 1`, false],
  [`"other.example.com" in device.attributes && device.attributes["other.example.com"].spare`, false],
  [`device.attributes["${GPU}"].absent == 1`, undefined],
  [`device.attributes["${GPU}"].model.matches("(.*)*x")`, undefined],
  ["[1, 2].all(a, [1, 2].all(b, true))", undefined],
  ["device.driver ==", undefined],
])("the selector %s gives %s", (expression, verdict) => {
  const attributes = { model: { string: "NVIDIA A100" }, firmware: { version: "1.10.0" } };
  expect(compileSelector(expression)(GPU, { attributes, capacity: { memory: { value: "80Gi" } } })).toBe(verdict);
});

test("every accelerator has a history and a forecast, whatever its name", () => {
  const days = Array.from({ length: 20 }, (_, day) => {
    const levels = sampleLevels(
      clusterOf([
        makeNode("a", { allocatable: { "google.com/tpu": "100", "nvidia.com/mig-1g.5gb": "7" } }),
        makePod("train", { node: "a", requests: { "google.com/tpu": String(2 * day) } }),
        slice("a", 30),
        ...Array.from({ length: day }, (_, index) => makeAllocatedClaim(`c${index}`, "default", GPU, "a", index)),
      ]),
    );
    return withSample(undefined, levels, day * DAY);
  });
  expect(days[19].peaks.accelerators).toEqual({
    "google.com/tpu": { allocatable: 100, requests: 38 },
    "nvidia.com/mig-1g.5gb": { allocatable: 7, requests: 0 },
    [DEVICES]: { allocatable: 30, requests: 19 },
  });
  expect(forecastOf(days, 20 * DAY).forecasts).toMatchObject([
    { resource: DEVICES, daysUntilFull: 10 },
    { resource: "google.com/tpu", daysUntilFull: 30 },
  ]);
});
