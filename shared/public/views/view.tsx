import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { parseTime } from "../../lib/time.ts";
import type { PublicView } from "../report.ts";
import { dateFormat, formatMoment } from "./parts/format.ts";

export const ViewContext = createContext<PublicView | undefined>(undefined);

export function useView(): PublicView {
  const view = useContext(ViewContext);
  if (!view) throw new Error("A public view was rendered outside its page.");
  return view;
}

interface TimeProps {
  at: string;
  until?: string;
  format?: "brief" | "full" | "age";
}

/** Written in the page's zone. The page's script rewrites it for the reader's. */
export function PageTime({ at, until, format = "brief" }: TimeProps) {
  const { page, now } = useView();
  const moment = { at: Date.parse(at), until: parseTime(until) };
  return (
    <time dateTime={at} data-until={until} data-format={format}>
      {format === "full"
        ? dateFormat("full", page.timeZone).format(moment.at)
        : formatMoment(moment, now, page.timeZone)}
    </time>
  );
}

/** An id that is not published has no name to show, and is left out. */
export function Affected({ ids }: { ids: string[] }) {
  const components = useView().report.components.filter(({ id }) => ids.includes(id));
  if (components.length === 0) return null;
  return (
    <ul class="tags" aria-label="Affected components">
      {components.map(({ id, name }) => (
        <li key={id} class="badge tag">
          {name}
        </li>
      ))}
    </ul>
  );
}
