import { Status, worst } from "../../lib/status.ts";
import { plural } from "../../lib/text.ts";
import type { PublicComponent } from "../../status/model.ts";
import type { StatusReport } from "../report.ts";

/** The wording for one component, and for several. */
const PREDICATES: Record<Exclude<Status, "operational">, [string, string]> = {
  under_maintenance: ["is under maintenance", "are under maintenance"],
  unknown: ["cannot be checked right now", "cannot be checked right now"],
  degraded_performance: ["is degraded", "are degraded"],
  partial_outage: ["is partly down", "are partly down"],
  major_outage: ["is down", "are down"],
};

function clause(status: Exclude<Status, "operational">, components: PublicComponent[]): string {
  const subject =
    components.length > 2 ? plural(components.length, "system") : components.map(({ name }) => name).join(" and ");
  return `${subject} ${PREDICATES[status][components.length === 1 ? 0 : 1]}`;
}

/** Answers "is it up?" in plain words: the worst news first, then the rest. */
export function headline({ status, components, incidents }: StatusReport): { title: string; detail: string } {
  const open = `${plural(incidents.length, "incident is", "incidents are")} open.`;
  // An incident that names no component can make the page worse than any of them.
  if (status !== worst(components.map((component) => component.status))) {
    return { title: "We are working on a problem", detail: open };
  }
  if (components.length === 0) return { title: "Status unknown", detail: "No systems are published here yet." };

  const having = (wanted: Status) => components.filter((component) => component.status === wanted);
  if (having("unknown").length === components.length) {
    return { title: "Status unknown", detail: "There is no recent data, so we cannot say what is working." };
  }

  const [title, ...rest] = Status.options
    .toReversed()
    .flatMap((each) => (each === "operational" || having(each).length === 0 ? [] : [clause(each, having(each))]));
  if (!title)
    return { title: "All systems operational", detail: incidents.length > 0 ? open : "We know of no problems." };
  if (having("operational").length > 0) rest.push("Everything else is operational");
  return { title, detail: rest.map((sentence) => `${sentence}.`).join(" ") };
}
