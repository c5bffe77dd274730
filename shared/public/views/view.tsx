import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Status } from "../../lib/status.ts";
import { parseTime } from "../../lib/time.ts";
import { linkFrom, type PublicView } from "../report.ts";
import { dateFormat, formatMoment } from "./parts/format.ts";
import { StatusLabel } from "./parts/mark.tsx";

export const ViewContext = createContext<PublicView | undefined>(undefined);

export function useView(): PublicView {
  const view = useContext(ViewContext);
  if (!view) throw new Error("A public view was rendered outside its page.");
  return view;
}

/** A link to another public page, in the language that the reader chose. */
export function PageLink({ href, ...rest }: Omit<JSX.IntrinsicElements["a"], "href"> & { href: string }) {
  return <a href={linkFrom(useView(), href)} {...rest} />;
}

export function PageStatus({ status }: { status: Status }) {
  return <StatusLabel status={status} label={useView().t(`status.${status}`)} />;
}

interface TimeProps {
  at: string;
  until?: string;
  format?: "brief" | "full" | "age";
}

/** Written in the page's zone. The page's script rewrites it for the reader's. */
export function PageTime({ at, until, format = "brief" }: TimeProps) {
  const { page, now, t } = useView();
  const moment = { at: Date.parse(at), until: parseTime(until) };
  return (
    <time dateTime={at} data-until={until} data-format={format}>
      {format === "full"
        ? dateFormat("full", page.timeZone, t.locale).format(moment.at)
        : formatMoment(moment, now, page.timeZone, t.locale)}
    </time>
  );
}

/** An id that is not published has no name to show, and is left out. */
export function Affected({ ids }: { ids: string[] }) {
  const { report, t } = useView();
  const components = report.components.filter(({ id }) => ids.includes(id));
  if (components.length === 0) return null;
  return (
    <ul class="tags" aria-label={t("incident.affected")}>
      {components.map(({ id, name }) => (
        <li key={id} class="badge tag">
          {name}
        </li>
      ))}
    </ul>
  );
}
