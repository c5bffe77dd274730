import { groupBy, isDefined, sortBy, unique } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import type { Resource } from "../../../shared/resources/answers/model.ts";
import { useParam } from "../kit/filters.tsx";
import { requestPages, toRequestError } from "../kit/request.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { usePolling } from "../kit/use-data.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { ResourceCell, resourceLink } from "../parts/links.tsx";
import { Answer } from "../parts/views.tsx";
import { listed } from "../parts/words.ts";
import { ResourceFilters, useResourceFilter } from "./filters.tsx";
import { Gaps, HealthBadge, healthInWords, healthRank } from "./health.tsx";
import { viewOf } from "./kinds/registry.ts";

/** Kinds that are looked at together, each as group/Kind. */
export const FAMILIES = [
  {
    id: "workloads",
    label: "Workloads",
    noun: "workload",
    kinds: ["argoproj.io/Rollout", "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet"],
  },
  {
    id: "sync",
    label: "Sync",
    noun: "application",
    kinds: [
      "argoproj.io/Application",
      "kustomize.toolkit.fluxcd.io/Kustomization",
      "helm.toolkit.fluxcd.io/HelmRelease",
    ],
  },
  {
    id: "autoscalers",
    label: "Autoscalers",
    noun: "autoscaler",
    kinds: [
      "autoscaling/HorizontalPodAutoscaler",
      "autoscaling.k8s.io/VerticalPodAutoscaler",
      "tkestack.io/CronHPA",
      "extensions.tkestack.io/CronHPA",
    ],
  },
  {
    id: "routes",
    label: "Gateways and routes",
    noun: "resource",
    kinds: ["gateway.networking.k8s.io/Gateway", "gateway.networking.k8s.io/HTTPRoute"],
  },
];

const columnsFor = (cluster: string): Column<Resource>[] => [
  {
    title: "Name",
    width: "27%",
    sort: ({ ref }) => ref.name,
    cell: ({ ref }) => <ResourceCell cluster={cluster} to={ref} />,
  },
  {
    title: "Health",
    width: "23%",
    wide: true,
    sort: healthRank,
    cell: ({ health, message }) => (
      <>
        <HealthBadge health={health} />
        {health !== "Healthy" && message && <small>{message}</small>}
      </>
    ),
  },
  {
    title: "State",
    wide: true,
    cell: ({ ref, detail }) => {
      const { Summary } = viewOf(ref);
      return Summary && <Summary cluster={cluster} subject={ref} detail={detail} />;
    },
  },
];

/** Trouble that health does not show, such as an autoscaler at its maximum. */
function cautionsOf(resources: Resource[]): string[] {
  const cautions = resources.map(({ ref, detail }) => viewOf(ref).caution?.(detail)).filter(isDefined);
  return [...groupBy(cautions, String)].map(([caution, { length }]) => `${plural(length, "is", "are")} ${caution}.`);
}

/** Requests each kind separately. A kind that fails becomes a gap, and the load fails only if all of them do. */
async function loadKinds(cluster: string, kinds: { group: string; kind: string }[]) {
  const results = await Promise.allSettled(
    kinds.map(({ group, kind }) =>
      requestPages(Number.POSITIVE_INFINITY, "/api/clusters/{cluster}/resources", { cluster, group, kind }),
    ),
  );
  const lists = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const errors = results.flatMap((result) => (result.status === "rejected" ? [toRequestError(result.reason)] : []));
  if (errors[0] && lists.length === 0) throw errors[0];
  return {
    items: sortBy(
      lists.flatMap(({ items }) => items),
      healthRank,
    ),
    gaps: [
      ...lists.flatMap(({ gaps }) => gaps),
      ...errors.map(({ message }) => ({ state: "error" as const, message })),
    ],
    stale: lists.some(({ stale }) => stale),
    asOf: lists
      .map(({ asOf }) => asOf)
      .filter(isDefined)
      .sort()[0],
  };
}

export function Family({ cluster: { name, coverage }, family }: InCluster & { family: (typeof FAMILIES)[number] }) {
  const served = family.kinds.flatMap((key) =>
    coverage.filter(({ group, kind, state }) => `${group}/${kind}` === key && state !== "absent"),
  );
  const data = usePolling(`${name} ${served.map(({ kind }) => kind)}`, () => loadKinds(name, served));
  const items = data.value?.items ?? [];
  const [namespace] = useParam("namespace");
  const inScope = items.filter(({ ref }) => !namespace || ref.namespace === namespace);
  const rows = inScope.filter(useResourceFilter());
  const looksFor = listed(unique(family.kinds.map((key) => key.slice(key.indexOf("/") + 1))));
  return (
    <>
      <ResourceFilters resources={items} />
      <Loaded data={data}>
        {({ gaps }) => (
          <>
            <Answer>{[healthInWords(inScope, gaps, family.noun, namespace), ...cautionsOf(inScope)].join(" ")}</Answer>
            <Gaps gaps={gaps} />
            {rows.length > 0 ? (
              <Table
                label={family.label}
                columns={columnsFor(name)}
                rows={rows}
                rowKey={({ ref }) => resourceLink(name, ref)}
              />
            ) : (
              <Empty title={items.length > 0 ? "No resource matches" : `Nothing of this sort in ${name}`}>
                This view shows {looksFor}.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
