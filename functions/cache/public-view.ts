import type { Context } from "hono";
import { SECOND } from "../../shared/lib/time.ts";
import { blankModel, type PublicModel } from "../../shared/public/model.ts";
import type { PublicView } from "../../shared/public/report.ts";
import { viewAt } from "../../shared/public/view.ts";
import { configOf, type Env, fingerprintOf } from "../env.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";
import type { AppEnv } from "../routes/router.ts";
import { withDeadline } from "../upstream/deadline.ts";
import { PUBLIC_MODEL_KEY, readCache } from "./kv.ts";
import { newestWrittenModel } from "./own-writes.ts";
import { unpackModel } from "./packed-model.ts";

const JOURNAL_TIMEOUT = 5 * SECOND;

interface Held {
  model: PublicModel;
  view: PublicView;
  until: number;
  /** The number that was asked for. The model's own is lower if the Journal did not answer. */
  wanted: number;
}

// A finished value and never a promise: a cancelled request would leave the others waiting on it.
let held: Held | undefined;

/** The public model as it stands now. An isolate reads it at most about once a second. */
export async function currentPublic(c: Context<AppEnv>): Promise<Pick<Held, "model" | "view" | "until">> {
  const wanted = newestWrittenModel();
  const fresh = c.var.bypassCache;
  if (held && held.wanted === wanted && Date.now() < held.until && !fresh) return held;

  const model = await load(c.env, fresh ? Number.POSITIVE_INFINITY : wanted);
  const now = Date.now();
  const until = Math.min(now + SECOND, model.expiresAt > now ? model.expiresAt : Number.POSITIVE_INFINITY);
  held = { model, view: viewAt(model, configOf(c.env), now), until, wanted };
  return held;
}

/** Reads KV, and asks the Journal only if KV has no model that is current and has at least the wanted number. */
async function load(env: Env, wanted: number): Promise<PublicModel> {
  const cached = await fromCache(env);
  // KV lags, so it may hold something older than this isolate has already shown.
  const shown = ofThisConfig(env, held?.model);
  const known = shown && (!cached || isNewer(shown, cached)) ? shown : cached;
  if (cached && known && known.number >= wanted && Date.now() < known.expiresAt) return known;
  return ofThisConfig(env, await fromJournal(env)) ?? known ?? blankModel(configOf(env), Date.now());
}

const isNewer = (a: PublicModel, b: PublicModel) => (a.number - b.number || a.publishedAt - b.publishedAt) > 0;

/** Another config may publish what this one keeps private. During a deploy, the Journal itself may still run one. */
const ofThisConfig = (env: Env, model: PublicModel | undefined) =>
  model?.fingerprint === fingerprintOf(env) ? model : undefined;

/** KV's value changes far less often than it is read, and a year of history is slow to parse. */
let parsed: { text: string; model: PublicModel | undefined } | undefined;

async function fromCache(env: Env): Promise<PublicModel | undefined> {
  const text = (await readCache(env.CACHE, PUBLIC_MODEL_KEY)) ?? "";
  if (parsed?.text !== text) parsed = { text, model: unpackModel(text, fingerprintOf(env)) };
  return parsed.model;
}

function fromJournal(env: Env): Promise<PublicModel | undefined> {
  const ask = (signal: AbortSignal) =>
    new Promise<PublicModel>((resolve, reject) => {
      signal.addEventListener("abort", reject);
      journalOf(env).publicModel().then(resolve, reject);
    });
  return withDeadline(JOURNAL_TIMEOUT, ask).catch((error) => {
    logError("journal_unreachable", error);
    return undefined;
  });
}
