import type { Translator } from "../../languages/translator.ts";
import { Status, worst } from "../../lib/status.ts";
import type { PublicComponent } from "../../status/model.ts";
import type { StatusReport } from "../report.ts";

function clause(t: Translator, status: Exclude<Status, "operational">, components: PublicComponent[]): string {
  const count = components.length;
  const names = count > 2 ? t("component.count", { count }) : t.list(components.map(({ name }) => name));
  return t(`headline.${status}`, { count, names });
}

/** Answers "is it up?" in plain words: the worst news first, then the rest. */
export function headline({ status, components, incidents }: StatusReport, t: Translator) {
  const open = t("headline.openIncidents", { count: incidents.length });
  // An incident that names no component can make the page worse than any of them.
  if (status !== worst(components.map((component) => component.status))) {
    return { title: t("headline.incident"), detail: open };
  }
  if (components.length === 0) return { title: t("headline.noStatus"), detail: t("headline.noSystems") };

  const having = (wanted: Status) => components.filter((component) => component.status === wanted);
  if (having("unknown").length === components.length) {
    return { title: t("headline.noStatus"), detail: t("headline.noData") };
  }

  const [title, ...rest] = Status.options
    .toReversed()
    .flatMap((each) => (each === "operational" || having(each).length === 0 ? [] : [clause(t, each, having(each))]));
  if (!title)
    return { title: t("headline.operational"), detail: incidents.length > 0 ? open : t("headline.noProblems") };
  if (having("operational").length > 0) rest.push(t("headline.restOperational"));
  return { title, detail: rest.map((text) => t("page.sentence", { text })).join(" ") };
}
