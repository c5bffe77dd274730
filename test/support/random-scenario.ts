import { makeDeployment, makeNode, makePod } from "../../cli/demo/objects.ts";
import { apartBy, HOSTNAME, spreadBy, ZONE } from "../unit/planning/fixtures.ts";
import { diceFor } from "./random-cluster.ts";

/** A small cluster, a scenario near the edge of its room, and the pods that controllers would create for that. */
export function randomScenario(seed: number) {
  const dice = diceFor(`scenario ${seed}`);
  const { pick, maybe, times, between } = dice;
  const nodes = times(4, 7, (index) =>
    makeNode(`node-${seed}-${index}`, {
      cpu: pick("1930m", "3", "3920m", "8"),
      memory: pick("7500Mi", "16G", "8123456Ki"),
      zone: "abc"[index % 3],
      labels: { disk: pick("ssd", "ssd", "hdd") },
      cordoned: maybe(0.05, true),
      taints: maybe(0.1, [{ key: "dedicated", effect: "NoSchedule" }]),
    }),
  );
  const running = times(2, 4, (index) => randomWorkload(`app-${index}`, dice));
  const chart =
    maybe(
      0.5,
      times(1, 2, (index) => randomWorkload(`new-${index}`, dice)),
    ) ?? [];
  const zone = maybe(0.35, pick("a", "b", "c"));
  const factor = pick(1, 1.5, 2, 2, 3);

  const lostNodes = nodes
    .filter(({ metadata }) => zone && metadata.labels[ZONE] === zone)
    .map(({ metadata }) => metadata.name);
  let turn = 0;
  const residents = running.flatMap((workload) =>
    Array.from({ length: workload.replicas }, (_, index) => ({
      workload,
      pod: podOf(workload, `${workload.name}-${index}`, nodes[turn++ % nodes.length].metadata.name),
    })),
  );
  const displaced = residents.filter(({ pod }) => lostNodes.includes(pod.spec.nodeName));
  const copies = (workload, count) => Array.from({ length: count }, () => workload);
  const wanted = [
    ...displaced.map(({ workload }) => workload),
    ...running.flatMap((workload) => copies(workload, Math.ceil(workload.replicas * factor) - workload.replicas)),
    ...chart.flatMap((workload) => copies(workload, workload.replicas)),
  ];
  const newPods = wanted
    .map((workload) => ({ turn: between(0, 1e6), pod: podOf(workload) }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ pod }) => ({ ...pod, metadata: { ...pod.metadata, generateName: "new-" } }));

  const manifest = JSON.stringify(chart.map((workload) => makeDeployment(workload.name, workload)));
  const steps = [
    { scale: { namespace: "shop", factor } },
    chart[0] && { add: { manifest } },
    zone && { lose: { zone } },
  ];
  return { nodes, residents, steps: steps.filter(Boolean), lostNodes, displaced, newPods };
}

function randomWorkload(name, { pick, maybe, between }) {
  const own = { "app.kubernetes.io/name": name };
  const requests = {
    cpu: pick("100m", "250m", "500m", "700m", "1", "1500m"),
    memory: pick("256Mi", "1Gi", "1500M", "3Gi"),
  };
  const ports = [{ containerPort: 80, hostPort: 80 }];
  const rule = pick(
    apartBy(HOSTNAME, own),
    apartBy(HOSTNAME, { "app.kubernetes.io/name": "app-0" }),
    spreadBy([ZONE], own, { nodeTaintsPolicy: pick("Honor", "Honor", "Ignore") }),
    spreadBy([ZONE], own, { maxSkew: 2 }),
    { nodeSelector: { disk: "ssd" } },
    { tolerations: [{ key: "dedicated", operator: "Exists" }] },
    { containers: [{ name, image: name, ports, resources: { requests } }] },
  );
  return { name, namespace: "shop", replicas: between(1, 4), requests, podSpec: maybe(0.45, rule) };
}

function podOf({ name: owner, requests, podSpec }, name?, node?) {
  const labels = { "app.kubernetes.io/name": owner };
  const pod = makePod(name, { namespace: "shop", labels, requests, podSpec, node });
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: owner, uid: owner, controller: true }];
  return { ...pod, metadata: { name, namespace: "shop", labels, ownerReferences } };
}
