import { isDefined, unique } from "../lib/collections.ts";
import { EmailAddress } from "../lib/email-address.ts";
import { answersTo } from "../status/components.ts";
import type { ImportedSubscriber, Preferences } from "./model.ts";

export type NumberedRow = ImportedSubscriber & { row: number };
export type AcceptedRow = Preferences & { row: number; email: string };

interface Named {
  id: string;
  name: string;
}

/** Sorts an import's rows. A reason never repeats a cell, because any cell may hold an address. */
export function checkImport(rows: readonly NumberedRow[], components: readonly Named[]) {
  const accepted: AcceptedRow[] = [];
  const rejected: { row: number; reason: string }[] = [];
  const known = new Map<string, string | undefined>(components.map(({ id }) => [id, id]));
  const idOf = (text: string) => {
    if (!known.has(text)) {
      const [only, second] = components.filter((component) => answersTo(component, text));
      known.set(text, second ? undefined : only?.id);
    }
    return known.get(text);
  };

  for (const { row, email: written, components: wanted = [], language, state } of rows) {
    const email = EmailAddress.safeParse(written).data;
    const ids = wanted.map(idOf);
    const reject = (reason: string) => rejected.push({ row, reason });
    if (!email) reject("This is not one email address.");
    else if (state && state.toLowerCase() !== "active") reject("Its state is not active.");
    else if (!ids.every(isDefined))
      reject(`Component ${ids.indexOf(undefined) + 1} of this row is not the id or name of one public component.`);
    else if (language && !/^[a-z]{2,3}([-_]\w{2,8})*$/i.test(language)) reject("The language is not a code like de.");
    else accepted.push({ row, email, components: unique(ids), language: language?.toLowerCase().split(/[-_]/)[0] });
  }
  return { accepted, rejected };
}
