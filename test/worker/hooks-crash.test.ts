import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import pLimit from "p-limit";
import { expect, onTestFinished, test } from "vitest";
import { application, canary, fluxEvent, makeKustomization } from "../../cli/demo/gitops-objects.ts";
import { groupBy } from "../../shared/lib/collections.ts";
import { iso } from "../../shared/lib/time.ts";
import { allDeployments, deliver, t } from "../support/deployments.ts";
import { clientOf } from "../support/fleetlamp.ts";
import { startCommand } from "../support/process.ts";

const hook = (type) => ({ name: type, type, secret: `secret-of-${type}` });

/** The body that tells of the start or the end of a sender's nth deployment of one application. */
const BODIES = {
  argocd: (name, n, start, end) =>
    application(name, { syncs: [{ revisions: [`r${n}`], startedAt: start, finishedAt: end }] }),
  rollouts: (name, n, start, end) =>
    canary(name, { revision: n, state: end ? "healthy" : "progressing", startedAt: start, changedAt: end }),
  flux: (name, n, start, end) =>
    fluxEvent(makeKustomization(name, {}), {
      reason: end ? "ReconciliationSucceeded" : "Progressing",
      revision: `r${n}`,
      at: end ?? start,
    }),
  generic: (name, n, start, end) => ({
    id: n,
    application: name,
    phase: end ? "succeeded" : "running",
    at: iso(end ?? start),
  }),
};

// 4 senders, 10 applications each, 25 deployments each, and a start and an end: 2,000 events.
const EVENTS = Object.entries(BODIES).flatMap(([type, bodyOf]) =>
  Array.from({ length: 250 }, (_, index) => {
    const [name, n] = [`${type}-${index % 10}`, Math.floor(index / 10)];
    const [start, end] = [t(n * 60), t(n * 60 + 30)];
    return [undefined, end].map((until) => ({ type, name, start, end: until, body: bodyOf(name, n, start, until) }));
  }).flat(),
);

/** A deployment's minute names it, whichever of its two events is known. */
const placeOf = (name, time) => `${name} ${iso(time).slice(0, 16)}`;

async function expectReflected(server, events) {
  const found = await allDeployments(clientOf(server.url, server.token).get);
  const byPlace = groupBy(found, ({ application, startedAt }) => placeOf(application, Date.parse(startedAt)));
  for (const { name, start, end } of events) {
    const expected = end ? { phase: "succeeded", finishedAt: iso(end) } : { startedAt: iso(start) };
    expect(byPlace.get(placeOf(name, start)), placeOf(name, start)).toMatchObject([expected]);
  }
  return found;
}

test("every acknowledged event is in exactly one deployment, though the server is killed halfway", async () => {
  const cwd = await mkdtemp(join(tmpdir(), "fleetlamp-"));
  await writeFile(join(cwd, "fleetlamp.yaml"), JSON.stringify({ webhooks: Object.keys(BODIES).map(hook) }));
  let server = await startCommand(["serve"], { cwd });
  onTestFinished(() => server.kill().then(() => rm(cwd, { recursive: true })));

  const twice = [...EVENTS, ...EVENTS];
  const [queue] = fc.sample(fc.shuffledSubarray(twice, { minLength: twice.length }), { seed: 2000, numRuns: 1 });
  const limit = pLimit(50);
  const post = async ({ type, body }) => (await deliver(server.url, hook(type), body)).status;
  const acknowledged = [];
  const unanswered = [];
  let killed;
  await limit.map(queue, async (event) => {
    const status = killed ? undefined : await post(event).catch(() => undefined);
    (status === 200 ? acknowledged : unanswered).push(event);
    if (acknowledged.length === EVENTS.length) killed ??= server.kill();
  });
  await killed;
  expect(EVENTS).toHaveLength(2000);
  expect(unanswered.length).toBeGreaterThan(1900);

  // Looked at before anything is sent again, or a repetition would hide a loss.
  server = await server.restart();
  await expectReflected(server, acknowledged);

  expect(new Set(await limit.map(unanswered, post))).toEqual(new Set([200]));
  expect(await expectReflected(server, EVENTS)).toHaveLength(1000);
}, 300_000);
