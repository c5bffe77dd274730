import type { OperatorIncident } from "../../../shared/incidents/model.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { isOver } from "../../../shared/public/views/parts/tone.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { ComponentTags, useComponents } from "../components/names.tsx";
import { matches, SearchFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, Section, SignedIn } from "../kit/page.tsx";
import { url } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";
import { NewIncident } from "./actions.tsx";
import { IncidentDetail } from "./detail.tsx";
import { IncidentState, lengthOf } from "./state.tsx";

const columnsFor = (components: PublicComponent[]): Column<OperatorIncident>[] => [
  {
    title: "Incident",
    cell: ({ id, title }) => (
      <a class="name" href={url`/ops/incidents?id=${id}`}>
        {title}
      </a>
    ),
  },
  { title: "Status", width: "15%", cell: (incident) => <IncidentState incident={incident} /> },
  { title: "Impact", width: "9%", cell: ({ impact }) => humanize(impact) },
  { title: "Began", width: "17%", cell: ({ startedAt }) => <LocalTime at={startedAt} /> },
  { title: "Length", width: "11%", cell: lengthOf },
  {
    title: "Components",
    width: "19%",
    wide: true,
    cell: ({ components: ids }) => ids.length > 0 && <ComponentTags ids={ids} components={components} />,
  },
];

function inWords(incidents: OperatorIncident[]): string {
  const open = incidents.filter((incident) => !isOver(incident));
  const drafts = open.filter(({ draft }) => draft).length;
  if (open.length === 0) return "No incident is open.";
  const waiting = drafts > 0 ? ` ${plural(drafts, "draft waits", "drafts wait")} to be published.` : "";
  return `${plural(open.length, "incident is", "incidents are")} open.${waiting}`;
}

function Incidents() {
  const data = useList("/api/ops/incidents");
  const components = useComponents();
  const mayPost = useScope("incidents");
  const [search] = useParam("q");
  const shown = (data.value?.items ?? []).filter((each) =>
    matches(search, each.title, each.impact, each.status, each.draft ? "draft" : "", ...each.components),
  );
  const table = (title: string, rows: OperatorIncident[]) =>
    rows.length > 0 && (
      <Section title={title}>
        <Table label={`${title} incidents`} columns={columnsFor(components)} rows={rows} rowKey={({ id }) => id} />
      </Section>
    );

  return (
    <OpsPage
      title="Incidents"
      summary={data.value && inWords(data.value.items)}
      actions={mayPost && <NewIncident components={components} />}
    >
      <div class="filters">
        <SearchFilter label="Search incidents" />
      </div>
      <Loaded data={data}>
        {() => (
          <>
            {table(
              "Open",
              shown.filter((incident) => !isOver(incident)),
            )}
            {table("Resolved", shown.filter(isOver))}
            {shown.length === 0 && <Empty title={search ? "No incident matches" : "No incidents on record"} />}
          </>
        )}
      </Loaded>
    </OpsPage>
  );
}

export function IncidentsPage() {
  const [id] = useParam("id");
  return <SignedIn>{id ? <IncidentDetail id={id} /> : <Incidents />}</SignedIn>;
}
