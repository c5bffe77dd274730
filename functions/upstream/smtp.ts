import { Buffer } from "node:buffer";
import { connect, Socket } from "node:net";
import { Transform } from "node:stream";
import type { Transporter } from "nodemailer";
import type { GetSocketCallback } from "nodemailer/lib/mailer";
import type { EmailConfig } from "../../shared/config/sections/email.ts";
import type { Email } from "../../shared/subscribers/emails.tsx";
import { type SendOutcome, type SmtpError, sendFailure } from "../../shared/subscribers/failures.ts";
import { withDeadline } from "./deadline.ts";

// workerd's idle timeout leaks timers as a socket is used, and a long mailing would reach its limit of 10,000.
// Nodemailer cannot be told to leave it off, and nothing else here uses these sockets. Each message has a deadline instead.
Socket.prototype.setTimeout = function (this: Socket) {
  return this;
};

/**
 * A connection stops after this many first attempts in a row are deferred, because the cause is then unlikely to be the
 * addresses. Retries do not count: a list's full mailboxes come due together, and must not hold up everyone else.
 */
const MOST_DEFERRALS = 5;

/** Sends batches of email over a few connections that stay open, no faster than the configured rate. */
export class SmtpSession {
  private transport: Transporter | undefined;
  private readonly sockets = new Set<Socket>();

  /** `nextSlot` is the earliest time at which the rate allows the next message. */
  constructor(
    private readonly settings: EmailConfig,
    private readonly site: { hostname: string; timeout: number },
    public nextSlot: number,
  ) {}

  /** One outcome for each email. It never throws for what the server does. */
  async send(emails: readonly { email: Email; attempts: number }[]): Promise<SendOutcome[]> {
    this.transport ??= await this.open();
    const { transport } = this;
    const outcomes = emails.map((): SendOutcome => ({ kind: "untried" }));
    const waiting = [...emails.entries()];

    const useOneConnection = async () => {
      let deferrals = 0;
      for (let next = waiting.shift(); next; next = waiting.shift()) {
        const [index, { email, attempts }] = next;
        await this.waitForSlot();
        const outcome = await this.withinTimeout(transport.sendMail(email)).then(
          (): SendOutcome => ({ kind: "sent" }),
          (error: SmtpError) => sendFailure(error, email.to),
        );
        outcomes[index] = outcome;
        deferrals = outcome.kind === "deferred" ? deferrals + Number(attempts === 0) : 0;
        if (outcome.kind === "server" || deferrals >= MOST_DEFERRALS) return;
      }
    };
    await Promise.all(Array.from({ length: this.settings.connections }, useOneConnection));
    return outcomes;
  }

  close(): void {
    this.transport?.close();
    // The pool leaves a connection open while it waits for a reply, which may never come.
    for (const socket of this.sockets) socket.destroy();
  }

  private withinTimeout(sending: Promise<unknown>): Promise<unknown> {
    const race = (signal: AbortSignal) =>
      new Promise((resolve, reject) => {
        signal.addEventListener("abort", reject);
        sending.then(resolve, reject);
      });
    return withDeadline(this.site.timeout, race);
  }

  private connect(): Socket {
    const { host, port } = this.settings.smtp;
    const socket = connect({ host, port });
    this.sockets.add(socket);
    return socket.once("close", () => this.sockets.delete(socket));
  }

  private async waitForSlot(): Promise<void> {
    const { rate } = this.settings;
    if (!rate) return;
    const slot = Math.max(this.nextSlot, Date.now());
    this.nextSlot = slot + rate.interval;
    if (slot > Date.now()) await scheduler.wait(slot - Date.now());
  }

  private async open(): Promise<Transporter> {
    const { smtp, from, replyTo, connections } = this.settings;
    const { hostname, timeout } = this.site;
    // Imported here so that only this object pays for loading it.
    const { createTransport } = await import("nodemailer");
    const transport = createTransport(
      {
        ...smtp,
        name: hostname,
        pool: true,
        maxConnections: connections,
        // The queue does the retrying, with delays that outlast a restart.
        maxRequeues: 0,
        connectionTimeout: timeout,
        greetingTimeout: timeout,
        disableFileAccess: true,
        disableUrlAccess: true,
        // Left to itself, nodemailer looks the host up through node:dns, which in workerd asks a public resolver.
        getSocket: (_options: unknown, use: GetSocketCallback) => use(null, { connection: this.connect() }),
      },
      { from, replyTo },
    );
    return transport.use("stream", ({ message }, done) => {
      message.transform(inOnePiece);
      done();
    });
  }
}

/** Nodemailer writes a message in about nine pieces, and each write to a socket is costly in workerd. */
function inOnePiece(): Transform {
  const pieces: Buffer[] = [];
  return new Transform({
    transform(piece: Buffer, _encoding, done) {
      pieces.push(piece);
      done();
    },
    flush: (done) => done(null, Buffer.concat(pieces)),
  });
}
