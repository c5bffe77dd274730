import type { Incident } from "../../incidents/model.ts";
import { Markdown } from "./parts/markdown.tsx";
import { isOver } from "./parts/tone.ts";
import { PageTime, useView } from "./view.tsx";

/** Newest first. */
export function Updates({ updates }: Pick<Incident, "updates">) {
  const { t } = useView();
  return (
    <ol class="updates">
      {updates.map((update) => (
        <li key={update.id} class={isOver(update) ? "good" : undefined}>
          <div class="update-head">
            <strong>{t(`incident.${update.status}`)}</strong> <PageTime at={update.at} />
          </div>
          <Markdown text={update.body} />
        </li>
      ))}
    </ol>
  );
}
