import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { html } from "hono/html";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";
import { listenOnLoopback, remember } from "./loopback.ts";

const MOST_KEPT = 200;
const MOST_SHOWN = 20;

/** An SMTP server on loopback that delivers nothing, and a page that shows what it was sent. */
export async function startDemoInbox() {
  const messages: Email[] = [];
  const smtp = new SMTPServer({
    disabledCommands: ["AUTH", "STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    onRcptTo: ({ address }, _session, done) =>
      done(
        address.startsWith("former.") ? Object.assign(new Error("5.1.1 No such mailbox"), { responseCode: 550 }) : null,
      ),
    onData(stream, _session, done) {
      buffer(stream)
        .then((raw) => PostalMime.parse(raw))
        .then((message) => remember(messages, message, MOST_KEPT))
        .then(() => done(), done);
    },
  });
  // The Worker's connections are reset when the demo stops.
  smtp.on("error", () => undefined);
  await once(smtp.listen(0, "127.0.0.1"), "listening");
  const address = smtp.server.address();

  const page = await listenOnLoopback((_request, response) => {
    response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(inboxPage(messages));
  });
  return {
    smtp: `smtp://127.0.0.1:${typeof address === "object" && address?.port}`,
    url: page.url,
    stop: () => Promise.all([page.stop(), new Promise<void>((resolve) => smtp.close(resolve))]),
  };
}

function inboxPage(messages: readonly Email[]): string {
  const newest = messages.slice(-MOST_SHOWN).reverse();
  const items = newest.map(
    ({ subject, to, html: content = "" }, index) => html`
      <details ${index === 0 ? "open" : ""} style="margin: 12px 0">
        <summary><b>${subject}</b> to ${to?.[0]?.address}</summary>
        <iframe title="${subject}" srcdoc="${content.replace("<head>", '<head><base target="_blank">')}"
          sandbox="allow-popups allow-popups-to-escape-sandbox" style="width: 100%; height: 480px; border: 0"></iframe>
      </details>`,
  );
  return String(html`<!doctype html>
    <html lang="en">
      <title>Demo inbox</title>
      <body style="max-width: 760px; margin: 32px auto; font: 15px system-ui">
        <h1>Demo inbox</h1>
        <p>The newest emails that the demo has sent, to any address. None left this machine. Reload to see new ones.</p>
        ${items}
      </body>
    </html>`);
}
