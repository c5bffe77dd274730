import { createTransport } from "nodemailer";
import PostalMime from "postal-mime";
import { startFleetlamp } from "../support/fleetlamp.ts";
import { startSmtp } from "../support/smtp.ts";
import { count, median, report, time } from "./figures.ts";
import { inFolder, using } from "./workerd.ts";

const SUBSCRIBERS = 5000;
const CONNECTIONS = 4;
const FROM = "Acme status <status@example.com>";
const ADDRESSES = Array.from({ length: SUBSCRIBERS }, (_, index) => `person${index}@example.com`);

/** One incident to every subscriber, against nodemailer alone sending the same message over as many connections. */
export async function email() {
  let received = 0;
  let sample: Buffer;
  let allReceived: () => void;
  const onData = async (stream, _session, done) => {
    // A message that is cut off does not count, and is sent again.
    const chunks = await stream.toArray().catch(() => undefined);
    if (!chunks) return;
    sample = Buffer.concat(chunks);
    done();
    if (++received === SUBSCRIBERS) allReceived();
  };
  async function timeToSend(start) {
    received = 0;
    const startedAt = performance.now();
    await Promise.all([new Promise<void>((resolve) => (allReceived = resolve)), start()]);
    return performance.now() - startedAt;
  }

  await using(startSmtp({ onData }), async (smtp) => {
    const config = {
      url: "https://status.example.com",
      components: [{ name: "Checkout" }],
      email: { smtp: smtp.url, from: FROM, connections: CONNECTIONS },
    };
    const waits = [];
    const ours = await inFolder((dataDir) =>
      using(startFleetlamp({ config, dataDir }), async (lamp) => {
        await lamp.post("/api/subscribers", { subscribers: ADDRESSES.map((email) => ({ email })) });
        const body = "Some payments are failing. We have found the cause, and are rolling back the last release.";
        return timeToSend(async () => {
          await lamp.post("/api/incidents", {
            title: "Failing payments",
            body,
            impact: "major",
            components: ["checkout"],
          });
          while (received < SUBSCRIBERS) {
            const askedAt = performance.now();
            await lamp.get("/api/components");
            waits.push(performance.now() - askedAt);
            await new Promise((resolve) => setTimeout(resolve, 250));
          }
        });
      }),
    );

    const { subject, text, html } = await PostalMime.parse(sample);
    const transport = createTransport({ url: smtp.url, pool: true, maxConnections: CONNECTIONS });
    const waiting = [...ADDRESSES];
    const loop = async () => {
      for (let to = waiting.pop(); to; to = waiting.pop())
        await transport.sendMail({ from: FROM, to, subject, text, html });
    };
    const bare = await timeToSend(() => Promise.all(Array.from({ length: CONNECTIONS }, loop)));
    transport.close();

    const rate = (ms) => `${time(ms)}, ${count((1000 * SUBSCRIBERS) / ms)} a second`;
    report(`Baseline: a nodemailer loop in Node, over ${CONNECTIONS} connections`, rate(bare));
    report(
      `One incident to ${count(SUBSCRIBERS)} subscribers`,
      `${rate(ours)}, ${(bare / ours).toFixed(2)} of that rate`,
      {
        target: "at least half",
        holds: bare / ours >= 0.5,
      },
    );
    report("A request to the Journal meanwhile", `median ${time(median(waits))}, slowest ${time(Math.max(...waits))}`);
  });
}
