import { DomainError } from "../shared/lib/errors.ts";

/** SQL, or a function for a change that SQL cannot express, such as rewriting JSON rows or key-value storage. */
export type Migration = string | ((storage: Pick<DurableObjectStorage, "sql" | "kv">) => void);

/** Brings an object's tables up to date. A released step is never edited: a change is a new step. */
export function migrate(storage: DurableObjectStorage, steps: readonly Migration[]): void {
  const version = storage.kv.get<number>("formatVersion") ?? 0;
  if (version > steps.length) {
    const message = `The stored data has format ${version}, from a later Fleetlamp. Upgrade to open it.`;
    throw new DomainError("later_format", message);
  }
  if (version === steps.length) return;
  storage.transactionSync(() => {
    for (const step of steps.slice(version)) {
      if (typeof step === "string") storage.sql.exec(step);
      else step(storage);
    }
    storage.kv.put("formatVersion", steps.length);
  });
}
