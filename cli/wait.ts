import { setTimeout as sleep } from "node:timers/promises";
import { ApplicationLanding } from "../shared/applications/model.ts";
import { SECOND } from "../shared/lib/time.ts";
import { callApi, type Instance, UnavailableError } from "./instance.ts";

const POLL_EVERY = SECOND;
const REQUEST_TIMEOUT = 15 * SECOND;

export interface Wait {
  application: string;
  revision: string;
  clusters?: string;
  /** In milliseconds. */
  timeout: number;
}

/** The latest answer. `error` is set while Fleetlamp does not answer. */
export interface WaitProgress extends Omit<ApplicationLanding, "at"> {
  error?: string;
}

/** Asks until the revision has landed or failed, or the time is up. Returns the last answer. */
export async function waitForLanding(
  instance: Instance,
  { application, revision, clusters, timeout }: Wait,
  onProgress: (progress: WaitProgress) => void,
): Promise<WaitProgress> {
  const deadline = performance.now() + timeout;
  const left = () => Math.max(0, deadline - performance.now());
  let progress: WaitProgress = { state: "unknown", clusters: [] };
  let since: string | undefined;
  const ask = () =>
    callApi(instance, {
      path: `/api/applications/${encodeURIComponent(application)}/landing`,
      query: { revision, clusters, since },
      answer: ApplicationLanding,
      timeout: Math.min(REQUEST_TIMEOUT, left() + 2 * SECOND),
    });

  for (;;) {
    try {
      // The first answer may come from a read that preceded the change. Only its time is used, which is Fleetlamp's own.
      since ??= (await ask()).at;
      const { at: _at, ...landing } = await ask();
      progress = landing;
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      progress = { ...progress, state: "unknown", error: error.message };
    }
    onProgress(progress);
    if (progress.state === "landed" || progress.state === "failed" || left() === 0) return progress;
    await sleep(Math.min(POLL_EVERY, left()));
  }
}
