import type { SubjectRef } from "../../../shared/capacity/model/common.ts";
import { plural } from "../../../shared/lib/text.ts";
import type { Topology } from "../../../shared/resources/answers/model.ts";
import { Section } from "../kit/page.tsx";
import { Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useData } from "../kit/use-data.ts";
import { ResourceLink, resourceLink } from "../parts/links.tsx";
import { Gaps, HealthBadge } from "./health.tsx";

type Member = Topology["spec"]["resources"][number];

const columnsFor = (cluster: string): Column<Member>[] => [
  {
    title: "Name",
    cell: ({ ref, health, message, depth }) => (
      <div class={depth > 1 ? "branch" : undefined} style={{ marginLeft: `${Math.max(0, depth - 2) * 20}px` }}>
        {health && health !== "Missing" ? (
          <ResourceLink cluster={cluster} to={ref}>
            {ref.name}
          </ResourceLink>
        ) : (
          ref.name
        )}
        {health !== "Healthy" && message && <p class="quiet">{message}</p>}
      </div>
    ),
  },
  { title: "Kind", width: "24%", cell: ({ ref }) => ref.kind },
  { title: "Health", width: "16%", cell: HealthBadge },
];

export function TopologyTree({ cluster, subject }: { cluster: string; subject: SubjectRef }) {
  const data = useData("/api/clusters/{cluster}/topology", { cluster, ...subject });
  if (data.value?.spec.resources.length === 0 && data.value.gaps.length === 0) return null;
  const summary =
    data.value &&
    `${data.value.truncated ? "The first " : ""}${plural(data.value.spec.resources.length, "object")} that it owns or manages.`;
  return (
    <Section title="Topology" summary={summary}>
      <Loaded data={data}>
        {({ spec, gaps }) => (
          <>
            <Gaps gaps={gaps} />
            {spec.resources.length > 0 && (
              <Table
                label="Topology"
                columns={columnsFor(cluster)}
                rows={spec.resources}
                rowKey={({ ref }) => resourceLink(cluster, ref)}
              />
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}
