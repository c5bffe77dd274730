import { renderToString } from "preact-render-to-string";
import { expect, test } from "vitest";
import { CompactUptimeBar } from "../../../shared/public/views/uptime-bar.tsx";

test("a compact bar draws good days first and through the days with trouble, but not through those with no data", () => {
  const statuses = ["unknown", "operational", "major_outage", "operational", "unknown", "major_outage", "major_outage"];
  const html = renderToString(CompactUptimeBar({ days: statuses.map((status) => ({ status })) }));
  expect([...html.matchAll(/<path class="(\w+)" d="([^"]*)"/g)].map((match) => match.slice(1))).toEqual([
    ["good", "m1 0h3m1 0h2"],
    ["muted", "m0 0h1m3 0h1"],
    ["bad", "m2 0h1m2 0h2"],
  ]);
});
