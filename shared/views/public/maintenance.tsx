import type { Maintenance } from "../../status/model.ts";
import { Badge } from "../badge.tsx";
import { humanize } from "../format.ts";
import { Markdown } from "../markdown.tsx";
import { Affected, Time } from "./view.tsx";

export function MaintenanceList({ windows }: { windows: Maintenance[] }) {
  return (
    <ul class="card rows">
      {windows.map(({ id, title, body, status, start, end, components }) => (
        <li key={id} class="window">
          <div class="spread">
            <h3>{title}</h3>
            <Badge tone={status === "completed" ? undefined : "info"}>{humanize(status)}</Badge>
          </div>
          <p class="quiet">
            <Time at={start} until={end} />
          </p>
          {body && <Markdown text={body} />}
          <Affected ids={components} />
        </li>
      ))}
    </ul>
  );
}
