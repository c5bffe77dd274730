import { expect, onTestFinished, test } from "vitest";
import { fingerprint, subjectOf } from "../../shared/deployments/event.ts";
import { deliver, sent, t } from "../support/deployments.ts";
import { startFleetlamp } from "../support/fleetlamp.ts";

test("a run that format 1 stored as one deployment stays one, and running it again is its second attempt", async () => {
  const ci = { name: "ci", type: "generic", secret: "secret-of-ci" };
  const rows = ["running", "failed", "succeeded"].flatMap((phase, index) =>
    sent("generic", { id: 7, application: "blog", phase }, { now: t(index * 600) }).map((event) => ({
      table: "deployment_events",
      row: {
        subject: subjectOf(event),
        cluster: "",
        fingerprint: fingerprint(event),
        received_at: Date.now(),
        event: JSON.stringify(event),
      },
    })),
  );
  const lines = [{ fleetlamp: "backup", version: 1 }, ...rows, { end: true, rows: rows.length }];
  const lamp = await startFleetlamp({ config: { webhooks: [ci] } });
  onTestFinished(lamp.close);
  await lamp.post("/api/import", lines.map((line) => JSON.stringify(line)).join("\n"));

  await deliver(lamp.url, ci, { id: 7, application: "blog", phase: "running" });
  expect((await lamp.get("/api/deployments")).items).toMatchObject([
    { attempt: 2, phase: "running" },
    { id: "f6251cb7a76ee3ce6ba1", attempt: 1, phase: "succeeded" },
  ]);
});
