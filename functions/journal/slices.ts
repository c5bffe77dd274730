import type { JournalContext } from "./context.ts";

/**
 * Long work, written as a generator. Every call to the Journal waits while it runs, so it yields after some tens of
 * milliseconds. It has to count rows for that, because a Worker's clock stands still while code runs. It must not keep
 * a SQL cursor open across a `yield`.
 */
export type SlicedWork<T = void> = Generator<void, T, void>;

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
