import { makeNode } from "../../cli/demo/objects.ts";
import { digest } from "../../shared/lib/hash.ts";

const ZONE = "topology.kubernetes.io/zone";
const HOSTNAME = "kubernetes.io/hostname";
const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const APPS = ["web", "db", "queue"];

export const NAMESPACES = { shop: { team: "shop" }, shop2: { team: "shop" }, tools: { team: "platform" } };

/** A small cluster and a pod to fit into it, which between them use every rule that the fit models. */
export function randomCluster(seed: number) {
  const dice = diceFor(seed);
  const nodes = dice.times(4, 9, (index) => randomNode(`node-${seed}-${index}`, dice));
  const names = nodes.map(({ metadata }) => metadata.name);
  const residents = dice.times(3, 16, (index) => randomResident(`resident-${index}`, names, dice));
  return { nodes, residents, probe: randomProbe(names, dice) };
}

export function diceFor(seed) {
  let throws = 0;
  const next = () => Number.parseInt(digest([seed, throws++], 8), 16) / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    pick: (...choices) => choices[between(0, choices.length - 1)],
    maybe: (chance, value) => (next() < chance ? value : undefined),
    times: (low, high, make) => Array.from({ length: between(low, high) }, (_, index) => make(index)),
  };
}

function randomNode(name, { pick, maybe, between }) {
  const ready = !maybe(0.05, true);
  const effect = pick("NoSchedule", "NoExecute", "PreferNoSchedule");
  const notReady = { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" };
  return makeNode(name, {
    cpu: pick("1930m", "3", "3920m", "8"),
    memory: pick("3Gi", "7500Mi", "16G", "8123456Ki"),
    allocatable: {
      pods: `${between(5, 14)}`,
      "ephemeral-storage": "20Gi",
      "example.com/gpu": maybe(0.7, pick("2", "8")),
    },
    zone: maybe(0.93, pick("a", "b", "c")),
    labels: { disk: maybe(0.9, pick("ssd", "ssd", "hdd")), generation: `${between(1, 9)}`, rack: `r${between(1, 4)}` },
    ready,
    cordoned: maybe(0.07, true),
    taints: [maybe(0.2, { key: "dedicated", value: pick("web", "db"), effect }), !ready && notReady].filter(Boolean),
  });
}

function randomContainer(name, { pick, maybe }, portChance) {
  const asked = {
    cpu: maybe(0.8, pick("0", "100m", "0.25", "333m", "700m")),
    memory: maybe(0.8, pick("128Mi", "0.5Gi", "700M", "1e9")),
    "ephemeral-storage": maybe(0.1, "6Gi"),
  };
  const limits = { ...maybe(0.3, { cpu: "900m", memory: "1200Mi" }), "example.com/gpu": maybe(0.08, "1") };
  const port = { containerPort: 80, hostPort: pick(80, 443), protocol: pick("TCP", "TCP", "UDP") };
  const ports = maybe(portChance, [{ ...port, hostIP: pick(undefined, "10.0.0.1", "10.0.0.2") }]);
  return { name, image: "app", ports, resources: { requests: maybe(0.8, asked), limits } };
}

function randomSelector({ pick }) {
  const expression = (operator, values?) => ({ matchExpressions: [{ key: "app", operator, values }] });
  const web = { matchLabels: { app: "web" } };
  return pick(
    web,
    web,
    web,
    web,
    { matchLabels: { app: "db" } },
    expression("In", ["web", "queue"]),
    expression("NotIn", ["db"]),
    {},
  );
}

function randomTerm(dice) {
  const { pick, maybe } = dice;
  const scope = pick(
    { namespaces: ["tools"] },
    { namespaceSelector: {} },
    { namespaceSelector: { matchLabels: { team: "shop" } } },
  );
  return {
    topologyKey: pick(HOSTNAME, HOSTNAME, HOSTNAME, ZONE, "rack"),
    labelSelector: randomSelector(dice),
    ...maybe(0.4, scope),
    ...maybe(0.25, pick({ matchLabelKeys: ["track"] }, { mismatchLabelKeys: ["track"] })),
  };
}

function randomResident(name, nodeNames, dice) {
  const { pick, maybe } = dice;
  const labels = { app: pick(...APPS), track: pick("stable", "canary") };
  return {
    fate: maybe(0.25, pick("terminating", "Succeeded", "Failed")),
    pod: {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name, namespace: pick("shop", ...Object.keys(NAMESPACES)), labels },
      spec: {
        nodeName: pick(...nodeNames),
        terminationGracePeriodSeconds: 3600,
        containers: [randomContainer("app", dice, 0.3)],
        affinity: maybe(0.1, { podAntiAffinity: { [REQUIRED]: [randomTerm(dice)] } }),
      },
    },
  };
}

function randomSpread(topologyKey, dice) {
  const { pick, maybe, between } = dice;
  return {
    topologyKey,
    maxSkew: between(1, 3),
    labelSelector: randomSelector(dice),
    nodeAffinityPolicy: pick(undefined, "Honor", "Ignore"),
    nodeTaintsPolicy: pick(undefined, "Honor", "Ignore"),
    matchLabelKeys: maybe(0.25, ["track"]),
    ...(maybe(0.9, { whenUnsatisfiable: "DoNotSchedule", minDomains: maybe(0.2, between(2, 5)) }) ?? {
      whenUnsatisfiable: "ScheduleAnyway",
    }),
  };
}

function randomNodeTerm(nodeNames, { pick }) {
  const label = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });
  const field = (operator) => ({ matchFields: [{ key: "metadata.name", operator, values: [pick(...nodeNames)] }] });
  return pick(
    label(ZONE, "In", ["a", "b"]),
    label("disk", "NotIn", ["hdd"]),
    label("disk", pick("Exists", "DoesNotExist")),
    label("generation", pick("Gt", "Lt"), ["5"]),
    field(pick("In", "NotIn")),
    {},
  );
}

function randomProbe(nodeNames, dice) {
  const { pick, maybe, times } = dice;
  const init = (index) => ({ ...randomContainer(`init-${index}`, dice, 0.1), restartPolicy: maybe(0.5, "Always") });
  const toleration = pick(
    { operator: "Exists" },
    { key: "dedicated", value: "web" },
    { key: "dedicated", operator: "Exists", effect: "NoSchedule" },
  );
  const spreadKeys = pick([], [], [], [ZONE], [ZONE], [HOSTNAME], ["rack"], [ZONE, HOSTNAME]);
  const containers = [randomContainer("app", dice, 0.15), ...times(0, 1, () => randomContainer("proxy", dice, 0))];
  const initContainers = maybe(0.3, times(1, 2, init));
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { generateName: "probe-", namespace: "shop", labels: { app: "web", track: "stable" } },
    spec: {
      containers,
      initContainers,
      resources: initContainers ? undefined : maybe(0.15, { limits: { cpu: "1900m", memory: "2500Mi" } }),
      nodeSelector: maybe(0.15, { disk: "ssd" }),
      tolerations: maybe(0.4, [toleration]),
      affinity: {
        nodeAffinity: maybe(0.3, {
          [REQUIRED]: { nodeSelectorTerms: times(1, 2, () => randomNodeTerm(nodeNames, dice)) },
        }),
        podAntiAffinity: maybe(0.3, { [REQUIRED]: times(1, 2, () => randomTerm(dice)) }),
        podAffinity: maybe(0.06, { [REQUIRED]: [{ topologyKey: ZONE, labelSelector: randomSelector(dice) }] }),
      },
      topologySpreadConstraints: spreadKeys.map((key) => randomSpread(key, dice)),
    },
  };
}
