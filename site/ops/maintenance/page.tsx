import type { MaintenanceWindow } from "../../../shared/incidents/maintenance-model.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { humanize } from "../../../shared/public/views/parts/format.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { ComponentTags, useComponents } from "../components/names.tsx";
import { DialogButton } from "../kit/dialog.tsx";
import { Form } from "../kit/form.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { request } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { Ago, formatTime, LocalTime } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";
import { localStart, WindowForm } from "./form.tsx";

const startOf = ({ next }: MaintenanceWindow) => (next ? Date.parse(next.start) : Number.POSITIVE_INFINITY);

interface Props {
  planned: MaintenanceWindow;
  components: PublicComponent[];
  onChange: () => void;
}

function Actions({ planned, components, onChange }: Props) {
  const remove = () => request("DELETE", "/api/maintenance/{id}", { id: planned.id });
  return (
    <div class="actions">
      <DialogButton label="Edit" title="Edit maintenance">
        {(close) => <WindowForm existing={planned} components={components} close={close} onChange={onChange} />}
      </DialogButton>
      <DialogButton label="Remove" title="Remove this maintenance?">
        {(close) => (
          <Form submit="Remove it" danger onCancel={close} onSubmit={() => remove().then(close).then(onChange)}>
            <p>“{planned.title}” will leave the public page and the calendar.</p>
          </Form>
        )}
      </DialogButton>
    </div>
  );
}

function Row(props: Props) {
  const { title, next, repeat, duration, timeZone, origin, components: ids } = props.planned;
  const mayEdit = useScope("incidents");
  return (
    <li class="spread planned">
      <div class="lines">
        <p class="actions">
          <b>{title}</b>
          {next ? (
            <Badge tone="info">{startOf(props.planned) <= Date.now() ? "In progress" : "Scheduled"}</Badge>
          ) : (
            <Badge>Completed</Badge>
          )}
        </p>
        <p class="quiet">
          {next ? (
            <LocalTime at={next.start} until={next.end} />
          ) : (
            `${formatTime(localStart(props.planned), "day")}, for ${duration}`
          )}
          {repeat && ` · ${humanize(repeat)}, on ${timeZone} time`}
        </p>
        <ComponentTags ids={ids} components={props.components} />
      </div>
      {origin === "config" ? <small>Set in fleetlamp.yaml</small> : mayEdit && <Actions {...props} />}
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
      {(close) => <WindowForm components={components} close={close} onChange={data.reload} />}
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
                <Row key={planned.id} planned={planned} components={components} onChange={data.reload} />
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
