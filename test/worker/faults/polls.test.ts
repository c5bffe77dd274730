import { afterEach, beforeEach, expect, test } from "vitest";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { startFakeParalus } from "../../../cli/demo/paralus/server.ts";
import { page } from "../../support/faults.ts";
import { eventually } from "../../support/fleetlamp.ts";
import { STALE_AFTER, startRigged } from "../../support/rig.ts";

let strangers;
let mended;
let site;
let elsewhere;
let paralus;
let lamp;

const redirect = (Location) => (response) => response.writeHead(302, { Location }).end();
const BEHAVIOURS = {
  fine: (response) => response.end(),
  hang: () => {},
  closed: (response) => response.destroy(),
  endless: (response) => response.write("The headers came, and the body never ends."),
  moved: redirect("/fine"),
  loop: redirect("/loop"),
  away: (response) => redirect(elsewhere.url)(response),
  garbled: redirect("http://["),
};

beforeEach(async () => {
  [strangers, mended] = [[], false];
  elsewhere = await listenOnLoopback((request, response) => response.end(String(strangers.push(request.headers))));
  site = await listenOnLoopback(({ url }, response) => BEHAVIOURS[mended ? "fine" : url.slice(1)](response));
  paralus = await startFakeParalus({ clusters: [{ name: "edge" }] });
  const check = (name) => ({
    http: `${site.url}/${name}`,
    headers: { "X-Key": "k" },
    timeout: name === "hang" ? "1s" : "1m",
  });
  lamp = await startRigged({
    config: {
      paralus: { ...paralus.config, publish: true },
      components: Object.keys(BEHAVIOURS).map((name) => ({ name, targets: [check(name)] })),
    },
  });
});
afterEach(() => Promise.all([lamp?.close(), site.stop(), elsewhere.stop(), paralus.close()]));

const becomes = (id, status) => eventually(async () => expect(await lamp.statusOf(id)).toBe(status));

const VERDICTS = [
  ["hang", "down", "No answer within 1 s"],
  ["closed", "down", "The connection failed"],
  ["endless", "up", "Answered 200"],
  ["moved", "up", "Answered 200"],
  ["loop", "down", "Answered 302"],
  ["away", "down", "Answered 302"],
  ["garbled", "down", "Answered 302"],
];

test("each way to answer gets its verdict, no check follows a redirect to another origin, and all recover", async () => {
  for (const [id, state, reason] of VERDICTS)
    await eventually(async () =>
      expect((await lamp.get(`/api/components/${id}`)).targets, id).toMatchObject([{ state, reason }]),
    );
  expect(strangers).toEqual([]);
  mended = true;
  await lamp.round();
  await eventually(async () =>
    expect(await lamp.visit("/api/status")).toMatchObject({ status: "operational", incidents: [] }),
  );
});

test.each([
  ["goes away", () => paralus.stop()],
  ["answers with a login page", () => paralus.intercept(page(200))],
])("when Paralus %s, its clusters stay listed and turn unknown, until it is back", async (_, fail) => {
  await becomes("edge", "operational");
  await fail();
  await lamp.round(STALE_AFTER + 1);
  await eventually(async () =>
    expect(await lamp.get("/api/clusters/edge")).toMatchObject({
      connection: "unknown",
      stale: true,
      error: expect.stringContaining("Paralus"),
    }),
  );
  await becomes("edge", "unknown");
  await becomes("fine", "operational");
  // Moving the clock has put the checks behind, until the one that hangs has timed out again.
  await eventually(async () => expect(await lamp.visit("/healthz")).toEqual({ collecting: true }));

  paralus.intercept();
  await paralus.start();
  await lamp.round();
  await becomes("edge", "operational");
});
