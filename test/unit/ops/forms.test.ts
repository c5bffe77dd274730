import { afterEach, expect, test, vi } from "vitest";
import * as z from "zod";
import { describeIssues } from "../../../shared/lib/errors.ts";
import { plainMessage } from "../../../shared/lib/validation.ts";
import { readFields } from "../../../site/ops/kit/form-values.ts";
import { toLocalInput, zoneChoices } from "../../../site/ops/kit/local-time.ts";
import { rewordRefusal } from "../../../site/ops/kit/refusals.ts";
import { request } from "../../../site/ops/kit/request.ts";

afterEach(() => vi.unstubAllGlobals());

function formOf(query) {
  const data = new FormData();
  for (const [name, value] of new URLSearchParams(query)) data.append(name, value);
  return data;
}

test("only the fields that differ from what the form first showed are sent", () => {
  const fields = readFields(
    formOf("title=New&impact=minor&ids=b&ids=a"),
    formOf("title=Old&impact=minor&ids=a&ids=b&draft=on"),
  );
  const body = { title: "New", impact: "minor", ids: ["b", "a"], draft: false };
  expect(fields.onlyChanged(body)).toEqual({ title: "New", draft: false });
});

test("a refusal names fields by their labels, and gives times on the reader's clock", () => {
  const labels = { components: "Affected components", until: "Until" };
  const reader = { labelOf: (name) => labels[name], formatTime: (at) => toLocalInput(at, "Asia/Kolkata") };
  const message = "spec.components[0]: is not valid.; until: 2027-01-09T02:00:00.000Z has passed.; other: is required.";
  expect(rewordRefusal(message, reader)).toEqual({
    text: "Affected components: is not valid. Until: 2027-01-09T07:30 has passed. other: is required.",
    fields: ["components", "until"],
  });
});

test.each([
  [z.array(z.string()).min(1), [], "must have at least one."],
  [z.string().min(1), "", "must not be empty."],
  [z.string().max(2), "abc", "must have at most 2 characters."],
  [z.string(), undefined, "is required."],
  [z.string(), 3, "must be text."],
  [z.number().positive(), 0, "must be more than 0."],
  [z.enum(["minor", "major"]), "huge", 'must be one of "minor", "major".'],
  [z.iso.datetime(), "today", "must be a time with a zone, like 2027-01-09T02:00:00Z."],
  [z.strictObject({}), { titel: 1 }, '"titel" is not a field of this request.'],
])("a validation message is in plain words: %#", (schema, field, message) => {
  const { error } = z.object({ field: schema }).safeParse({ field }, { error: plainMessage });
  expect(describeIssues(error)).toBe(`field: ${message}`);
});

test("zones are offered once, under their current names", () => {
  const zones = zoneChoices("Europe/Kiev");
  expect(zones[0]).toBe("Europe/Kyiv");
  expect(zones.filter((zone) => /Kolkata|Calcutta|Kyiv|Kiev/.test(zone))).toEqual(["Europe/Kyiv", "Asia/Kolkata"]);
  const clocks = new Set(
    zones.map((timeZone) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone),
  );
  expect(clocks.size).toBe(zones.length);
});

/** Answers each POST with the next status, where 0 is a lost answer. Returns what was sent. */
async function postAll(...tries) {
  const sent = [];
  for (const [status, body] of tries) {
    vi.stubGlobal("fetch", async (_, init) => {
      sent.push({ key: init.headers["Idempotency-Key"], ...JSON.parse(init.body) });
      if (status === 0) throw new TypeError("Failed to fetch");
      return Response.json({}, { status });
    });
    await request("POST", "/api/incidents/{id}/updates", { id: "a", body }).catch(() => undefined);
  }
  return sent;
}

test("a retry repeats the first try until an answer settles it, even though the version has moved on", async () => {
  const update = (version) => ({ body: "Fixed.", version });
  const [first, ...later] = await postAll(
    [0, update(1)],
    [401, update(2)],
    [503, update(2)],
    [201, update(2)],
    [201, update(2)],
  );
  expect(later.slice(0, 3)).toEqual([first, first, first]);
  expect(later[3].key).not.toBe(first.key);
});

test("other content, and a try after a conflict, get keys of their own", async () => {
  const sent = await postAll([0, { body: "A" }], [409, { body: "B", version: 1 }], [201, { body: "B", version: 2 }]);
  expect(new Set(sent.map(({ key }) => key)).size).toBe(3);
  expect(sent[2].version).toBe(2);
});
