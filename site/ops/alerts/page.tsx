import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { StatusLabel } from "../../../shared/public/views/parts/mark.tsx";
import type { AlertReport, PublicComponent } from "../../../shared/status/model.ts";
import { ComponentTags, useComponents } from "../components/names.tsx";
import { ConfirmButton } from "../kit/confirm.tsx";
import { matches, SearchFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { request } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { Ago } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";

const labelsOf = ({ labels }: AlertReport) =>
  Object.entries(labels)
    .filter(([name]) => name !== "alertname")
    .map((label) => label.join("="))
    .join(", ");

const ClearAlert = ({ id, name }: AlertReport) => (
  <ConfirmButton
    label="Clear"
    title={`Clear ${name}`}
    submit="Clear it"
    onConfirm={() => request("DELETE", "/api/alerts/{id}", { id })}
  >
    <p>It will stop affecting its components. It returns if Alertmanager sends it again, so silence it there too.</p>
  </ConfirmButton>
);

const CLEAR_COLUMN: Column<AlertReport> = { title: "Action", width: "10%", cell: (alert) => <ClearAlert {...alert} /> };

const columnsFor = (components: PublicComponent[]): Column<AlertReport>[] => [
  {
    title: "Alert",
    sort: ({ name }) => name,
    cell: (alert) => (
      <>
        <b>{alert.name}</b>
        <br />
        <small>{labelsOf(alert)}</small>
      </>
    ),
  },
  {
    title: "Components",
    width: "17%",
    cell: (alert) =>
      alert.components.length > 0 ? (
        <ComponentTags ids={alert.components} components={components} />
      ) : (
        <span class="quiet">None{alert.component && ` is called "${alert.component}"`}</span>
      ),
  },
  {
    title: "Effect",
    width: "20%",
    cell: ({ status, components }) =>
      status === "operational" || components.length === 0 ? <Badge>None</Badge> : <StatusLabel status={status} />,
  },
  { title: "Started", width: "12%", cell: ({ startedAt }) => startedAt && <Ago at={startedAt} /> },
  { title: "Expires", width: "13%", cell: ({ expiresAt }) => <Ago at={expiresAt} /> },
];

const summaryOf = ({ length }: AlertReport[]) =>
  length === 0 ? "No alert is firing." : `${plural(length, "alert is", "alerts are")} firing.`;

function Alerts() {
  const data = useList("/api/alerts");
  const columns = [...columnsFor(useComponents()), ...(useScope("incidents") ? [CLEAR_COLUMN] : [])];
  const [search] = useParam("q");
  const rows = (data.value?.items ?? []).filter((alert) =>
    matches(search, alert.name, labelsOf(alert), ...alert.components),
  );

  return (
    <OpsPage title="Alerts" summary={data.value && summaryOf(data.value.items)}>
      <div class="filters">
        <SearchFilter label="Search alerts and labels" />
      </div>
      <Loaded data={data}>
        {({ items }) =>
          rows.length > 0 ? (
            <>
              <Table label="Alerts" columns={columns} rows={rows} rowKey={({ id }) => id} />
              <p class="quiet">
                Alertmanager sends nothing about a silenced alert, so it stays here until it expires or you clear it.
              </p>
            </>
          ) : items.length > 0 ? (
            <Empty title="No alert matches" />
          ) : (
            <Empty title="Nothing from Alertmanager">
              An alert is listed when its labels match a component's <code>alerts</code>, or it has the label{" "}
              <code>fleetlamp_component</code>.
            </Empty>
          )
        }
      </Loaded>
    </OpsPage>
  );
}

export const AlertsPage = () => (
  <SignedIn>
    <Alerts />
  </SignedIn>
);
