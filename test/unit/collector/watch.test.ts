import { expect, test } from "vitest";
import { watchUntil } from "../../../functions/collector/watch.ts";

function afterSilenceOf(milliseconds) {
  const client = { watch: async () => milliseconds };
  return watchUntil({ client }, "20", "10");
}

test("a watch that is silent until its time is up has caught up, and its cursor stays", async () => {
  expect(await afterSilenceOf(1000)).toEqual({ updates: [], cursor: "10", malformed: [] });
});

test("a watch that ends at once, as when the server shuts down, proves nothing", async () => {
  await expect(afterSilenceOf(20)).rejects.toMatchObject({ cause: "expired" });
});
