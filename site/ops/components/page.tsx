import { useState } from "preact/hooks";
import { sortBy } from "../../../shared/lib/collections.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { StatusLabel } from "../../../shared/public/views/parts/mark.tsx";
import { STATUS_TONES, type Tone } from "../../../shared/public/views/parts/tone.ts";
import type { ComponentReport, TargetReport, TargetState } from "../../../shared/status/model.ts";
import { matches, SearchFilter, TabsFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { url } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Callout, Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";
import { resourceLink } from "../parts/links.tsx";
import { OverrideActions } from "./override.tsx";
import { ResponseTimeCharts } from "./response-times.tsx";

const TARGET_TONES: Record<TargetState, Tone> = { up: "good", degraded: "warn", down: "bad", unknown: "muted" };

const TARGET_COLUMNS: Column<TargetReport>[] = [
  {
    title: "Target",
    width: "34%",
    cell: ({ name, cluster, ref, decisive }) => (
      <>
        {cluster && ref ? <a href={resourceLink(cluster, ref)}>{name}</a> : name} {decisive && <Badge>Decisive</Badge>}
      </>
    ),
  },
  {
    title: "Cluster",
    width: "15%",
    cell: ({ cluster }) => cluster && <a href={url`/ops/cluster?name=${cluster}`}>{cluster}</a>,
  },
  {
    title: "State",
    width: "15%",
    cell: ({ state, idle }) =>
      idle ? <Badge>Idle</Badge> : <Badge tone={TARGET_TONES[state]}>{humanize(state)}</Badge>,
  },
  { title: "Why", wide: true, cell: ({ reason }) => reason },
];

const isTroubled = ({ status, observed }: ComponentReport) => status !== "operational" || observed !== "operational";

function Component({ component }: { component: ComponentReport }) {
  const { name, group, status, observed, reason, targets, override } = component;
  const [open, setOpen] = useState(isTroubled(component));
  const mayOverride = useScope("incidents");
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{name}</b>
        {group && <small>{group}</small>}
        {!component.public && <Badge>Private</Badge>}
        {component.origin === "discovery" && <Badge>Discovered</Badge>}
        {override && <Badge>Overridden</Badge>}
        {!open && <small class="reason">{reason}</small>}
        <span class="push">
          <StatusLabel status={status} />
        </span>
      </summary>
      {open && (
        <div class="stack">
          <div class="spread">
            <p>
              {!override && reason}{" "}
              {(override || observed !== status) && <small>Observed: {humanize(observed).toLowerCase()}.</small>}
            </p>
            {mayOverride && <OverrideActions component={component} />}
          </div>
          {override && (
            <Callout tone="info">
              Overridden by {override.by} until <LocalTime at={override.until} />: {override.reason}
            </Callout>
          )}
          {targets.length > 0 && (
            <Table
              label={`Targets of ${name}`}
              columns={TARGET_COLUMNS}
              rows={targets}
              rowKey={(target) => targets.indexOf(target)}
            />
          )}
          {targets.some(({ check }) => check === "http" || check === "tcp") && <ResponseTimeCharts id={component.id} />}
        </div>
      )}
    </details>
  );
}

function inWords(components: ComponentReport[]): string {
  const count = components.filter(({ status }) => status !== "operational").length;
  if (components.length === 0) return "There are no components yet.";
  if (count === 0) return "Every component is operational.";
  return `${count} of ${plural(components.length, "component")} ${count === 1 ? "is" : "are"} not operational.`;
}

const SHOW = [
  { value: "", label: "All" },
  { value: "troubled", label: "Not operational" },
];

function Components() {
  const data = useList("/api/components");
  const [search] = useParam("q");
  const [show] = useParam("show");
  const shown = sortBy(data.value?.items ?? [], ({ status }) => -Object.keys(STATUS_TONES).indexOf(status))
    .filter((component) => show !== "troubled" || isTroubled(component))
    .filter(({ id, name, group, targets }) => matches(search, id, name, group, ...targets.map((each) => each.name)));

  return (
    <OpsPage title="Components" summary={data.value && inWords(data.value.items)}>
      <div class="filters">
        <SearchFilter label="Search components and targets" />
        <TabsFilter label="Show" param="show" options={SHOW} />
      </div>
      <Loaded data={data}>
        {({ items }) =>
          shown.length > 0 ? (
            <div class="card">
              {shown.map((component) => (
                <Component key={component.id} component={component} />
              ))}
            </div>
          ) : items.length > 0 ? (
            <Empty title="No component matches" />
          ) : (
            <Empty title="Add your first component">
              List it under <code>components</code> in <code>fleetlamp.yaml</code>, or give a cluster a{" "}
              <code>publicName</code>.
            </Empty>
          )
        }
      </Loaded>
    </OpsPage>
  );
}

export const ComponentsPage = () => (
  <SignedIn>
    <Components />
  </SignedIn>
);
