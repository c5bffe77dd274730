import { Readable } from "node:stream";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { restore } from "../../../cli/backup.ts";
import { startFront } from "../../../cli/serve/front.ts";
import { ADMIN_TOKEN, clientOf, startFleetlamp } from "../../support/fleetlamp.ts";

const fleetlamp = await startFleetlamp();
afterAll(fleetlamp.close);

const MEBIBYTE = `${"x".repeat(1023)}\n`.repeat(1024);

test("through the front listener, a request that is refused unread still gets its answer", async () => {
  const front = await startFront({ url: new URL(fleetlamp.url) }, "127.0.0.1", 0);
  onTestFinished(front.close);
  const { request } = clientOf(`http://127.0.0.1:${front.port}`);
  for (let round = 0; round < 5; round++) {
    expect((await request("POST", "/api/incidents", { body: MEBIBYTE.repeat(8) })).status).toBe(413);
    expect((await request("POST", "/api/incidents", { body: MEBIBYTE, token: null })).status).toBe(401);
    expect((await request("POST", "/api/incidents", { body: {} })).status).toBe(400);
  }
});

test.each([
  ["wrong", /token/i],
  [ADMIN_TOKEN, /backup|line/i],
])("import of a large file with the token %s says why it was refused", async (token, reason) => {
  const file = Readable.from(Array(16).fill(MEBIBYTE));
  await expect(restore({ url: fleetlamp.url, token }, file)).rejects.toThrow(reason);
});
