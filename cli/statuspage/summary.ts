import { plural } from "../../shared/lib/text.ts";
import { paragraphs, withoutControls } from "../table.ts";

export interface ImportSummary {
  dryRun: boolean;
  components: { matched: number; missing: number };
  incidents: { total: number; added: number; updated: number };
  updates: number;
  postmortems: number;
  maintenance: number;
  /** A dry run does not know how many are new. */
  subscribers: { total: number; added?: number };
  /** `ids` are Statuspage's, so that no subscriber's address is printed. */
  left: { kind: string; reason: string; ids: string[] }[];
  /** The components that the config lacks. */
  yaml?: string;
}

const IDS_SHOWN = 3;

export function describeImport(summary: ImportSummary): string {
  const { dryRun, components, incidents, updates, postmortems, maintenance, subscribers, left, yaml } = summary;
  const count = (number: number) => number.toLocaleString("en");
  const list = (heading: string, lines: string[]) => [heading, ...lines.map(withoutControls)].join("\n  ");
  const examples = (ids: string[]) => [...ids.slice(0, IDS_SHOWN), ...(ids.length > IDS_SHOWN ? ["…"] : [])].join(", ");
  return paragraphs(
    list(
      dryRun
        ? "This was a dry run, and stored nothing. It would bring:"
        : "Brought from Statuspage, with nobody mailed:",
      [
        `The history of ${plural(components.matched, "component")}`,
        `${plural(incidents.total, "incident")} (${count(incidents.added)} new, ${count(incidents.updated)} updated), ` +
          `with ${plural(updates, "update")} and ${plural(postmortems, "postmortem")}`,
        plural(maintenance, "maintenance window"),
        plural(subscribers.total, "subscriber") +
          (subscribers.added === undefined ? "" : ` (${count(subscribers.added)} new)`),
      ],
    ),
    list("Left behind:", [
      ...left.map(({ kind, reason, ids }) => `${plural(ids.length, kind)}: ${reason} (${examples(ids)})`),
      ...(components.missing > 0
        ? [`The history of ${plural(components.missing, "component")} that the config lacks`]
        : []),
      "Metrics, templates, the page's design, and statuses that were set without an incident",
    ]),
    yaml && "Add these to fleetlamp.yaml with their ids, restart or deploy, and run this again:",
    yaml?.trimEnd().split("\n").map(withoutControls).join("\n"),
  );
}
