import type { Maintenance } from "../../incidents/maintenance-model.ts";
import { Badge } from "./parts/badge.tsx";
import { Markdown } from "./parts/markdown.tsx";
import { Affected, PageTime, useView } from "./view.tsx";

export function WindowPage({ window: { title, body, status, start, end, components } }: { window: Maintenance }) {
  const { t } = useView();
  return (
    <>
      <div class="intro">
        <Badge tone={status === "completed" ? undefined : "info"}>{t(`maintenance.${status}`)}</Badge>
        <h1>{title}</h1>
        <Affected ids={components} />
      </div>
      <div class="card padded">
        <p class="quiet">
          <PageTime at={start} until={end} />
        </p>
        {body && <Markdown text={body} />}
      </div>
    </>
  );
}

export function MaintenanceList({ windows }: { windows: Maintenance[] }) {
  const { t } = useView();
  return (
    <ul class="card rows">
      {windows.map(({ id, title, body, status, start, end, components }) => (
        <li key={id} class="window">
          <div class="spread">
            <h3>{title}</h3>
            <Badge tone={status === "completed" ? undefined : "info"}>{t(`maintenance.${status}`)}</Badge>
          </div>
          <p class="quiet">
            <PageTime at={start} until={end} />
          </p>
          {body && <Markdown text={body} />}
          <Affected ids={components} />
        </li>
      ))}
    </ul>
  );
}
