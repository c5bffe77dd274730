import type { MaintenanceWindow } from "../../../shared/incidents/maintenance-model.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { Markdown } from "../../../shared/public/views/parts/markdown.tsx";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { ComponentTags, useComponents } from "../components/names.tsx";
import { DialogButton } from "../kit/dialog.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { useScope } from "../kit/session.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";
import { formatDate, WindowActions } from "./actions.tsx";
import { WindowForm } from "./form.tsx";
import { phaseOf, WindowTimes } from "./times.tsx";

const startOf = ({ next }: MaintenanceWindow) => (next ? Date.parse(next.start) : Number.POSITIVE_INFINITY);

function Row({ planned, components }: { planned: MaintenanceWindow; components: PublicComponent[] }) {
  const { title, origin, skipped, updates = [], last, next } = planned;
  const phase = phaseOf(planned);
  // Those from before the last occurrence ended were about that one.
  const current = updates.filter(({ at }) => !next || !last || at > last.end);
  return (
    <li class="planned">
      <div class="lines">
        <p class="actions">
          <b>{title}</b>
          <Badge tone={phase === "completed" ? undefined : "info"}>{humanize(phase)}</Badge>
          {origin === "config" && <small>Set in fleetlamp.yaml</small>}
        </p>
        <WindowTimes planned={planned} />
        {skipped && <p class="quiet">Skipped: {skipped.map(formatDate).join("; ")}</p>}
        <ComponentTags ids={planned.components} components={components} />
      </div>
      {current[0] && (
        <div>
          <small>
            Latest update, <Ago at={current[0].at} />
          </small>
          <Markdown text={current[0].body} />
        </div>
      )}
      {useScope("incidents") && <WindowActions planned={planned} components={components} />}
    </li>
  );
}

function Summary({ first }: { first?: MaintenanceWindow }) {
  if (!first?.next) return <>Nothing is planned.</>;
  const running = startOf(first) <= Date.now();
  return (
    <>
      “{first.title}” {running ? "is running, and ends" : "starts"} <Ago at={first.next[running ? "end" : "start"]} />.
    </>
  );
}

function Maintenance() {
  const data = useList("/api/maintenance");
  const components = useComponents();
  const windows = sortBy(data.value?.items ?? [], startOf, ({ updatedAt }) => -Date.parse(updatedAt));
  const schedule = useScope("incidents") && (
    <DialogButton label="Schedule maintenance" primary>
      {(close) => <WindowForm components={components} close={close} />}
    </DialogButton>
  );
  return (
    <OpsPage title="Maintenance" summary={data.value && <Summary first={windows[0]} />} actions={schedule}>
      <Loaded data={data}>
        {() =>
          windows.length === 0 ? (
            <Empty title="No maintenance on record">
              Planned work is announced on the public page and its calendar.
            </Empty>
          ) : (
            <ul class="card rows">
              {windows.map((planned) => (
                <Row key={planned.id} planned={planned} components={components} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </OpsPage>
  );
}

export const MaintenancePage = () => (
  <SignedIn>
    <Maintenance />
  </SignedIn>
);
