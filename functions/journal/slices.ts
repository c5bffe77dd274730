import { SECOND } from "../../shared/lib/time.ts";
import type { JournalContext } from "./context.ts";

/**
 * Long work, written as a generator. Every call to the Journal waits while it runs, so it yields after some tens of
 * milliseconds. It has to count rows for that, because a Worker's clock stands still while code runs. It must not keep
 * a SQL cursor open across a `yield`.
 */
export type SlicedWork<T = void> = Generator<void, T, void>;

/** Work in small steps, each of which yields its cost. The unit is about the time that reading one row takes. */
export type CountedWork<T = void> = Generator<number, T, void>;

/** Lets the calls that are waiting go first. */
export const letOthersRun = (): Promise<void> => scheduler.wait(0);

/** For work that only reads. */
export async function readInSlices<T>(work: SlicedWork<T>): Promise<T> {
  for (;;) {
    const slice = work.next();
    if (slice.done) return slice.value;
    await letOthersRun();
  }
}

/** Each slice is one transaction, so what is stored at each `yield` must be enough to go on from after a crash. */
export async function writeInSlices<T>(context: Pick<JournalContext, "transaction">, work: SlicedWork<T>): Promise<T> {
  for (;;) {
    const slice = context.transaction(() => work.next());
    if (slice.done) return slice.value;
    await letOthersRun();
  }
}

/** How long a request waits for work in the background, before it says that it cannot answer yet. */
export const LONGEST_WAIT_FOR_RECORDS = 25 * SECOND;

/** False if the work is still going on after that long. It is not stopped. */
export function endsWithin(work: Promise<unknown>, limit: number): Promise<boolean> {
  let timer: ReturnType<typeof setTimeout>;
  const late = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, limit, false);
  });
  return Promise.race([work.then(() => true), late]).finally(() => clearTimeout(timer));
}
