import { DomainError } from "../shared/lib/errors.ts";

/** Brings an object's tables up to date. A released step is never edited: a change is a new step. */
export function migrate(storage: DurableObjectStorage, steps: readonly string[]): void {
  const version = storage.kv.get<number>("formatVersion") ?? 0;
  if (version > steps.length) {
    const message = `The stored data has format ${version}, from a later Fleetlamp. Upgrade to open it.`;
    throw new DomainError("later_format", message);
  }
  if (version === steps.length) return;
  storage.transactionSync(() => {
    for (const step of steps.slice(version)) storage.sql.exec(step);
    storage.kv.put("formatVersion", steps.length);
  });
}
