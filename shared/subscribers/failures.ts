import { MINUTE, SECOND } from "../lib/time.ts";

/** What nodemailer says of a message that was not accepted. */
export interface SmtpError {
  message: string;
  command?: string;
  response?: string;
  responseCode?: number;
}

export interface SendFailure {
  /**
   * `bounced`: the address is wrong for good. `deferred`: this message may be accepted later, and the next one may be
   * accepted now. `server`: no message would be accepted now.
   */
  kind: "bounced" | "deferred" | "server";
  /** Holds no address. */
  message: string;
}

export type SendOutcome = { kind: "sent" | "untried" } | SendFailure;

export function sendFailure(error: SmtpError, recipient: string): SendFailure {
  return {
    kind: kindOf(error, withoutAddresses(error.response ?? "", recipient)),
    message: withoutAddresses(error.message, recipient),
  };
}

/** RFC 3463: a bad destination, or a disabled mailbox. 5.1.7 and 5.1.8 are about the sender, and 5.2.2 is "full". */
const BAD_MAILBOX = /^5\.(1\.([0-46]|10)|2\.[01])$/;
const ABOUT_THE_SENDER = /relay(ing)? (access |is )?(denied|not)|to relay|auth|sender|quota|limit|spam|block|polic/i;

/** A refusal of our login, sender or content is permanent too, but suspending for it would suspend everyone. */
function kindOf({ command, responseCode = 0 }: SmtpError, reply: string): SendFailure["kind"] {
  const isRecipient = command === "RCPT TO";
  if (responseCode === 421 || responseCode < 400 || !(isRecipient || command === "DATA")) return "server";
  if (responseCode < 500) return isRecipient ? "deferred" : "server";

  const [, status = "5.0.0"] = /^\d{3}[ -](5\.\d+\.\d+)/.exec(reply) ?? [];
  const looksLikeBounce = isRecipient && [501, 550, 551, 553, 554].includes(responseCode);
  const isBadMailbox = status === "5.0.0" ? looksLikeBounce : BAD_MAILBOX.test(status);
  return isBadMailbox && !ABOUT_THE_SENDER.test(reply) ? "bounced" : "deferred";
}

const MASS_BOUNCE = 20;

/** A server that refuses this many addresses and accepts none is more likely misconfigured than right. */
export function doubtingMassBounce(outcomes: SendOutcome[]): SendOutcome[] {
  const bounces = outcomes.filter(({ kind }) => kind === "bounced").length;
  if (bounces < MASS_BOUNCE || outcomes.some(({ kind }) => kind === "sent")) return outcomes;
  return outcomes.map((outcome) => (outcome.kind === "bounced" ? { ...outcome, kind: "deferred" } : outcome));
}

/** Servers repeat the address in a reply, some without its domain. */
function withoutAddresses(text: string, recipient: string): string {
  const [local] = recipient.split("@");
  const isAddress = (word: string) => word.includes("@") || word.toLowerCase().replace(/^'|[.']+$/g, "") === local;
  return text.replace(/[^\s<>()":,;]+/g, (word) => (isAddress(word) ? "[address]" : word)).slice(0, 300);
}

/** Greylisting asks for some minutes, and a full mailbox for much longer. */
export const deferralDelay = (attempts: number): number => Math.min(2 * SECOND * 2 ** (attempts - 1), 30 * MINUTE);
