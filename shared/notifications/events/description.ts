import type { Message } from "../../channels/channel.ts";
import type { Branding } from "../../public/report.ts";

export type PageDetails = Pick<Branding, "title" | "url" | "timeZone">;

/** What a type of notice says, and who should hear it. A fact whose value is empty is left out of the message. */
export interface Description extends Omit<Message, "link"> {
  /** The page that has the details, like /ops/incidents. */
  path: string;
  /** The ids of the components that it concerns. When undefined, a receiver's `components` do not filter it. */
  components?: readonly string[];
}
