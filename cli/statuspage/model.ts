import * as z from "zod";
import { Status } from "../../shared/lib/status.ts";
import { Time } from "../../shared/lib/time.ts";

// What the import reads of Statuspage's REST API. Times become milliseconds since the epoch.

const Moment = Time.transform(Date.parse);
const listOrNull = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const ComponentIds = listOrNull(z.union([z.string(), z.object({ id: z.string() }).transform(({ id }) => id)]));

export const SourceGroup = z.object({ id: z.string(), name: z.string() });
export type SourceGroup = z.infer<typeof SourceGroup>;

export const SourceComponent = SourceGroup.extend({
  description: z.string().nullish(),
  /** A group is listed among the components too. */
  group: z.boolean().nullish(),
  group_id: z.string().nullish(),
  status: z.string().nullish(),
  start_date: z.union([z.iso.date().transform(Date.parse), Moment]).nullish(),
  created_at: Moment.nullish(),
  updated_at: Moment.nullish(),
});
export type SourceComponent = z.infer<typeof SourceComponent>;

const SourceUpdate = z
  .object({
    id: z.string(),
    status: z.string(),
    body: z.string().nullish(),
    created_at: Moment,
    display_at: Moment.nullish(),
    affected_components: listOrNull(
      // The API's description allows an empty status, which sets none.
      z.object({ code: z.string(), new_status: z.preprocess((status) => status || undefined, Status.optional()) }),
    ),
  })
  .transform((update) => ({ ...update, at: update.display_at ?? update.created_at }));

/** An incident or, with `scheduled_for`, maintenance. */
export const SourceIncident = z.object({
  id: z.string(),
  name: z.string(),
  status: z.string(),
  impact: z.string().nullish(),
  created_at: Moment,
  started_at: Moment.nullish(),
  updated_at: Moment.nullish(),
  resolved_at: Moment.nullish(),
  scheduled_for: Moment.nullish(),
  scheduled_until: Moment.nullish(),
  postmortem_body: z.string().nullish(),
  /** Described as a boolean, and named as a time. */
  postmortem_published_at: z.union([Moment, z.boolean()]).nullish(),
  components: ComponentIds,
  /** Oldest first. Statuspage sends the newest first, which decides the order of those with the same time. */
  incident_updates: listOrNull(SourceUpdate).transform((updates) =>
    updates.toReversed().sort((a, b) => a.at - b.at || a.created_at - b.created_at),
  ),
});
export type SourceIncident = z.infer<typeof SourceIncident>;

export const SourceSubscriber = z.object({
  id: z.string(),
  mode: z.string().default("email"),
  email: z.string().nullish(),
  quarantined_at: z.string().nullish(),
  components: ComponentIds,
});
export type SourceSubscriber = z.infer<typeof SourceSubscriber>;

export interface SourcePage {
  components: SourceComponent[];
  groups: SourceGroup[];
  incidents: SourceIncident[];
  subscribers: SourceSubscriber[];
}

/** Something that is not imported. Those with the same `kind` and `reason` are counted together. */
export interface Omission {
  kind: string;
  id: string;
  reason: string;
}
