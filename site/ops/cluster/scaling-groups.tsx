import type { AutoscalerGroup, OverviewResponse } from "../../../shared/capacity/model/overview.ts";
import { sumBy } from "../../../shared/lib/collections.ts";
import { Section } from "../kit/page.tsx";
import { Unobserved } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { CutShort } from "../parts/facts.tsx";

const COLUMNS: Column<AutoscalerGroup & { parent?: string }>[] = [
  {
    title: "Scaling group",
    cell: ({ name, parent, backoff }) => (
      <>
        <b>{name}</b>
        <small>{parent ? `Part of ${parent}` : "No node is known to belong to it"}</small>
        {backoff && (
          <p class="toned warn">Backing off: {backoff.errorMessage ?? backoff.errorCode ?? "no reason given"}</p>
        )}
      </>
    ),
  },
  { title: "Health", width: "13%", cell: ({ health }) => health ?? <Unobserved /> },
  {
    title: "Nodes ready",
    width: "13%",
    cell: ({ readyNodes, totalNodes }) =>
      readyNodes === undefined || totalNodes === undefined ? <Unobserved /> : `${readyNodes} of ${totalNodes}`,
  },
  { title: "Wants", width: "13%", cell: ({ target }) => target ?? <Unobserved /> },
  {
    title: "Bounds",
    width: "13%",
    cell: ({ minSize, maxSize }) =>
      minSize === undefined || maxSize === undefined ? <Unobserved /> : `${minSize} to ${maxSize}`,
  },
];

export function ScalingGroups({ groups, orphanAutoscalerGroups, orphanAutoscalerGroupsMeta }: OverviewResponse) {
  const rows = [
    ...groups.flatMap(({ name, children }) => children.map((child) => ({ ...child, parent: name }))),
    ...orphanAutoscalerGroups,
  ];
  const total = sumBy(groups, ({ childrenMeta }) => childrenMeta.total) + orphanAutoscalerGroupsMeta.total;
  return rows.length === 0 ? null : (
    <Section title="What the autoscaler reports" summary="A group that spans zones is often several of these.">
      <Table label="Scaling groups" columns={COLUMNS} rows={rows} rowKey={({ id }) => id} />
      <CutShort shown={rows.length} total={total} />
    </Section>
  );
}
