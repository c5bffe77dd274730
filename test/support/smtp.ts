import { once } from "node:events";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";

export const smtpReply = (responseCode, text) => Object.assign(new Error(text), { responseCode });

/**
 * An SMTP server on loopback that keeps what it accepts. A test makes it misbehave by setting `onRecipient` or
 * `onMessage`: either may throw an `smtpReply`, or never return.
 */
export async function startSmtp(options = {}) {
  const sink = { messages: [], logins: [], onRecipient: async (_address) => {}, onMessage: async (_message) => {} };
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password }, _session, done) {
      sink.logins.push([username, password]);
      done(null, { user: username });
    },
    onRcptTo: ({ address }, _session, done) => void sink.onRecipient(address).then(() => done(), done),
    async onData(stream, { envelope }, done) {
      try {
        const { headers, text, html } = await PostalMime.parse(Buffer.concat(await stream.toArray()));
        const message = {
          to: envelope.rcptTo.map(({ address }) => address).join(),
          headers: Object.fromEntries(headers.map(({ key, value }) => [key, value])),
          body: text + html,
        };
        await sink.onMessage(message);
        sink.messages.push(message);
        done();
      } catch (error) {
        done(error);
      }
    },
    ...options,
  });
  // A client that is killed resets its connection.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address();
  return Object.assign(sink, {
    port,
    url: `smtp://127.0.0.1:${port}`,
    to: (address) => sink.messages.filter(({ to }) => to === address),
    /** Cuts every connection without a word, as a crash would. */
    cut() {
      for (const connection of server.connections) connection._socket.destroy();
    },
    close: () => new Promise((resolve) => server.close(resolve)),
  });
}
