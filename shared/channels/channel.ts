/** What happened, in plain text. Each channel escapes it and lays it out in its own way. */
export interface Message {
  headline: string;
  body: string;
  facts: [name: string, value: string][];
  /** The impact of bad news, or "good" for a recovery. */
  tone: "good" | "none" | "minor" | "major" | "critical";
  link?: string;
  /** Set when the message opens, updates or ends a problem. All messages about one problem have the same key. */
  problem?: { key: string; open: boolean };
}

/** One attempt to send one message. */
export interface DeliveryAttempt {
  /** The same in every retry, as is `at`. */
  id: string;
  /** When the change happened. */
  at: number;
  now: number;
  message: Message;
  /** The data that `message` was written from. */
  notice: { type: string };
  sender: { title: string; url?: string; version: string };
}

/** The settings of an entry under `notify` that only some channels take. */
export interface ReceiverCredentials {
  secret?: string;
  key?: string;
}

export interface ReceiverReply {
  status: number;
  retryAfter: string | null;
  /** The start of the body, and only when the status is an error. */
  body: string;
}

/** One way to deliver a message. To add one, write a file like slack.ts and list it in registry.ts. */
export interface Channel {
  /** Without this, a receiver must have a `url`. */
  defaultUrl?: string;
  takes?: { [Setting in keyof ReceiverCredentials]: "required" | "optional" };
  /** A pager is sent only messages about a problem, and is always told when that problem ends. */
  isPager?: boolean;
  post(
    delivery: DeliveryAttempt,
    credentials: ReceiverCredentials,
  ): { body: string; headers?: Record<string, string>; query?: Record<string, string> };
  /** What the service's own error format adds to the HTTP status. `cause` is shown, so it must not quote the URL. */
  readError?(reply: ReceiverReply): { cause?: string; isGone?: boolean; wait?: number };
}

/** Escaped text of at most `limit` code units. It is cut before it is escaped, so never inside an escape. */
export function truncate(text: string, limit: number, escaped = (plain: string) => plain): string {
  let result = escaped(text);
  const kept = [...text];
  while (result.length > limit) {
    kept.length = Math.floor((kept.length * (limit - 1)) / result.length);
    result = `${escaped(kept.join(""))}…`;
  }
  return result;
}
