import * as z from "zod";
import { EmailAddress } from "../../lib/email-address.ts";
import { HOUR, MINUTE, SECOND } from "../../lib/time.ts";
import { integer, isLoopback, section, text } from "../values.ts";

/** Where to connect, in nodemailer's terms. */
export interface SmtpServer {
  host: string;
  port: number;
  /** TLS from the first byte. */
  secure: boolean;
  /** Give up unless STARTTLS succeeds. */
  requireTLS: boolean;
  ignoreTLS: boolean;
  auth?: { user: string; pass: string };
}

const SmtpUrl = text(4096).transform((value, context): SmtpServer => {
  const refuse = (message: string) => {
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  };
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!/^smtps?:\/\//i.test(value)) return refuse("must be a URL like smtps://user:password@host:465.");
  if (!url?.hostname || url.pathname.length > 1 || url.search || url.hash || /%(?![\da-f]{2})/i.test(value))
    return refuse("must end after the port. In a password, write / ? # and % as %2F, %3F, %23 and %25.");
  if (Boolean(url.username) !== Boolean(url.password)) return refuse("needs both a user and a password, or neither.");

  const decode = (part: string) => new URLSearchParams(`=${part.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
  const auth = url.username ? { user: decode(url.username), pass: decode(url.password) } : undefined;
  const secure = url.protocol === "smtps:";
  const isPlain = !secure && !auth && isLoopback(url.hostname);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || (secure ? 465 : 587)),
    secure,
    requireTLS: !secure && !isPlain,
    ignoreTLS: isPlain,
    auth,
  };
});

const Mailbox = text(400).transform((value, context) => {
  const [, name = "", bracketed = value] = /^"?([^<>\r\n]*?)"?\s*<([^<>]*)>$/.exec(value) ?? [];
  const address = EmailAddress.safeParse(bracketed).data;
  if (address) return { name, address };
  context.addIssue({ code: "custom", message: "must be one address, like Acme status <status@example.com>." });
  return z.NEVER;
});

const PERIODS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR };

/** `14/s`, as the milliseconds from one message to the next. */
const Rate = text(20).transform((value, context) => {
  const [, count, unit = ""] = /^([1-9]\d*)\s*\/\s*([smh])$/.exec(value) ?? [];
  if (count) return { interval: (PERIODS[unit] ?? 0) / Number(count) };
  context.addIssue({ code: "custom", message: "is not a rate. Write it like 14/s, 600/m or 500/h." });
  return z.NEVER;
});

export const EmailSection = section({
  smtp: SmtpUrl.describe("Like smtps://user:password@host:465. smtp:// requires STARTTLS, except on loopback."),
  from: Mailbox.describe("The sender, like Acme status <status@example.com>."),
  replyTo: Mailbox.optional().describe("Where replies go, if not to the sender."),
  rate: Rate.optional().describe("The most that the server accepts, like 14/s, 600/m or 500/h."),
  // A Durable Object has six connections, and one must stay free to reach the Journal.
  connections: integer(1, 5).default(4).describe("How many connections to open to the server at once."),
});
export type EmailConfig = z.infer<typeof EmailSection>;
