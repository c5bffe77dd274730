import { expect, test } from "vitest";
import { makeNode, makePod, makeStatefulSet } from "../../../cli/demo/objects.ts";
import { clusterOf } from "../../../shared/planning/scheduling/cluster.ts";
import { inventoryOf } from "../../support/inventory.ts";

const NAME = "statefulset.kubernetes.io/pod-name";
const owner = makeStatefulSet("db");
const replicas = [0, 1, 2].map((n) =>
  makePod(`db-${n}`, { owner, node: "a", labels: { app: "db", [NAME]: `db-${n}` } }),
);
const term = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: { [NAME]: "db-1" } } };
const podSpec = { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };

const namesIn = (objects, question?) =>
  clusterOf(inventoryOf([makeNode("a"), ...replicas, ...objects]), question)
    .groups.filter(({ labels }) => labels?.app === "db")
    .map(({ labels }) => labels[NAME]);

test("replicas that differ only in their own name's label are one group", () => {
  expect(namesIn([])).toEqual([undefined]);
});

test("they stay apart when a question, a running pod or a waiting pod selects by that label", () => {
  const apart = ["db-0", "db-1", "db-2"];
  expect(namesIn([], { spec: podSpec })).toEqual(apart);
  expect(namesIn([makePod("picky", { node: "a", podSpec })])).toEqual(apart);
  expect(namesIn([makePod("picky", { podSpec })])).toEqual(apart);
});
