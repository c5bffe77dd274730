import type { Context } from "hono";
import { parseJson } from "../../shared/lib/json.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { blankModel, type PublicModel } from "../../shared/public/model.ts";
import type { PublicView } from "../../shared/public/report.ts";
import { viewAt } from "../../shared/public/view.ts";
import { configOf, type Env, fingerprintOf } from "../env.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";
import type { AppEnv } from "../routes/router.ts";
import { withDeadline } from "../upstream/deadline.ts";
import { asksForFresh, kvMayLag, writesSoFar } from "./freshness.ts";
import { PUBLIC_MODEL_KEY, readCache } from "./kv.ts";

const JOURNAL_TIMEOUT = 5 * SECOND;

interface Held {
  model: PublicModel;
  view: PublicView;
  until: number;
  writes: number;
}

// A finished value and never a promise: a cancelled request would leave the others waiting on it.
let held: Held | undefined;

/** The public model as it stands now. An isolate reads it at most about once a second. */
export async function currentPublic(c: Context<AppEnv>): Promise<Pick<Held, "model" | "view">> {
  const writes = writesSoFar();
  const fresh = asksForFresh(c);
  if (held && held.writes === writes && Date.now() < held.until && !fresh) return held;

  const model = await load(c.env, fresh || kvMayLag(Date.now()));
  const now = Date.now();
  const until = Math.min(now + SECOND, model.expiresAt > now ? model.expiresAt : Number.POSITIVE_INFINITY);
  held = { model, view: viewAt(model, configOf(c.env), now), until, writes };
  return held;
}

async function load(env: Env, preferJournal: boolean): Promise<PublicModel> {
  const cached = await fromCache(env);
  // KV lags, so it may hold something older than this isolate has already shown.
  const known = held?.model.fingerprint && held.model.publishedAt > (cached?.publishedAt ?? 0) ? held.model : cached;
  if (cached && known && !preferJournal && Date.now() < known.expiresAt) return known;
  return (await fromJournal(env)) ?? known ?? blankModel(configOf(env), Date.now());
}

async function fromCache(env: Env): Promise<PublicModel | undefined> {
  // Only the Journal writes this key, and the fingerprint vouches for the rest.
  const model = parseJson((await readCache(env.CACHE, PUBLIC_MODEL_KEY)) ?? "") as PublicModel | undefined;
  // An earlier config may have published what this one keeps private.
  return model?.fingerprint === fingerprintOf(env) ? model : undefined;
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
