import { useMemo } from "preact/hooks";
import { sortBy, sumBy, unique } from "../../../shared/lib/collections.ts";
import type { ResourceSummary } from "../../../shared/resources/answers/model.ts";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useList } from "../kit/use-data.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { ResourceLink, resourceLink } from "../parts/links.tsx";
import { Answer } from "../parts/views.tsx";
import { ResourceFilters, useResourceFilter } from "./filters.tsx";
import { Gaps, HealthBadge, healthInWords, healthRank } from "./health.tsx";

/** The largest page that the index route serves. */
const MOST_AT_ONCE = 10_000;
const NUMEROUS = ["Pod", "ReplicaSet"];

const columnsFor = (cluster: string): Column<ResourceSummary>[] => [
  {
    title: "Name",
    sort: ({ ref }) => ref.name,
    cell: ({ ref, health, message }) => (
      <>
        <ResourceLink cluster={cluster} to={ref}>
          {ref.name}
        </ResourceLink>
        {health !== "Healthy" && message && <small>{message}</small>}
      </>
    ),
  },
  { title: "Kind", width: "22%", sort: ({ ref }) => ref.kind, cell: ({ ref }) => ref.kind },
  { title: "Namespace", width: "18%", sort: ({ ref }) => ref.namespace ?? "", cell: ({ ref }) => ref.namespace },
  { title: "Health", width: "15%", sort: healthRank, cell: HealthBadge },
];

export function AllResources({ cluster: { name, coverage } }: InCluster) {
  const [kind] = useParam("kind");
  const [namespace] = useParam("namespace");
  const passes = useResourceFilter();

  // A large cluster's pods are fetched only once a kind or a namespace narrows them.
  const isLarge = sumBy(coverage, ({ count = 0 }) => count) > MOST_AT_ONCE;
  const abridged = isLarge && !kind && !namespace;
  const narrowing = isLarge ? { kind, namespace, exclude: abridged ? NUMEROUS.join() : "" } : {};
  const data = useList("/api/clusters/{cluster}/resources/index", { cluster: name, limit: MOST_AT_ONCE, ...narrowing });

  const items = data.value?.items;
  const ordered = useMemo(
    () => sortBy(items ?? [], healthRank, ({ ref }) => Number(NUMEROUS.includes(ref.kind))),
    [items],
  );
  // The headline follows the namespace and the kind. The search and the health filter only pick rows out of it.
  const inScope = ordered.filter(
    ({ ref }) => (!kind || ref.kind === kind) && (!namespace || ref.namespace === namespace),
  );
  const rows = inScope.filter(passes);
  const kinds = unique(data.value?.kinds.filter(({ count }) => count !== 0).map((each) => each.kind) ?? []);
  const options = [{ value: "", label: "All kinds" }, ...kinds.map((value) => ({ value, label: value }))];

  return (
    <>
      <ResourceFilters resources={ordered}>
        <SelectFilter label="Kind" param="kind" options={options} />
        <small class="push" role="status">
          {items &&
            rows.length < items.length &&
            `${rows.length.toLocaleString("en")} of ${items.length.toLocaleString("en")}`}
        </small>
      </ResourceFilters>
      <Loaded data={data}>
        {({ gaps }) => (
          <>
            <Answer>{healthInWords(inScope, gaps, kind ? `${kind} resource` : "resource", namespace)}</Answer>
            <Gaps gaps={gaps} />
            {abridged && (
              <p class="quiet">This cluster is large. Choose a kind or a namespace to see pods and ReplicaSets.</p>
            )}
            {rows.length > 0 ? (
              <Table
                label="Resources"
                columns={columnsFor(name)}
                rows={rows}
                rowKey={({ ref }) => resourceLink(name, ref)}
              />
            ) : (
              <Empty title="No resource matches" />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
