import type { ComponentChildren } from "preact";
import type { Incident } from "../../../incidents/model.ts";
import { humanize } from "./format.ts";
import { Markdown } from "./markdown.tsx";
import { isOver } from "./tone.ts";

type Update = Incident["updates"][number];

/** Updates, newest first. `aside` stands beside each update's status, and says when it was posted. */
export function Updates({ updates, aside }: { updates: Update[]; aside: (update: Update) => ComponentChildren }) {
  return (
    <ol class="updates">
      {updates.map((update) => (
        <li key={update.id} class={isOver(update) ? "good" : undefined}>
          <div class="update-head">
            <strong>{humanize(update.status)}</strong> {aside(update)}
          </div>
          <Markdown text={update.body} />
        </li>
      ))}
    </ol>
  );
}
