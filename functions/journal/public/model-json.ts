import type { PublicModel } from "../../../shared/public/model.ts";
import type { StatusSpan } from "../../../shared/status/uptime.ts";
import { packSpans } from "../../cache/packed-model.ts";

// A span or an incident that has not changed is the same object from one model to the next, so it can key its text.
const pastTexts = new WeakMap<StatusSpan, { length: number; text: string }>();
const incidentTexts = new WeakMap<object, string>();

/** The text that `unpackModel` reads. History and incidents are nearly all of it, so only what changed is written again. */
export function modelJson({ components, incidents, ...rest }: PublicModel): string {
  const entries = components.map(({ history, ...entry }) => withLists(entry, { spans: historyItems(history) }));
  const incidentItems = incidents.map((incident) => {
    const text = incidentTexts.get(incident) ?? JSON.stringify(incident);
    incidentTexts.set(incident, text);
    return text;
  });
  return withLists(rest, { components: entries, incidents: incidentItems });
}

/** `fields` must not be empty. The items of `lists` are JSON already. */
function withLists(fields: object, lists: Record<string, string[]>): string {
  // `+` only links strings, where `join` would copy megabytes of them again at each level.
  let text = JSON.stringify(fields).slice(0, -1);
  for (const [name, items] of Object.entries(lists)) {
    text += `,"${name}":[`;
    for (const [index, item] of items.entries()) text += index === 0 ? item : `,${item}`;
    text += "]";
  }
  return `${text}}`;
}

/** Only the last span grows from step to step. */
function historyItems(history: StatusSpan[]): string[] {
  const key = history.at(-2);
  if (!key) return packSpans(history).map((span) => JSON.stringify(span));
  let past = pastTexts.get(key);
  if (past?.length !== history.length) {
    past = { length: history.length, text: JSON.stringify(packSpans(history.slice(0, -1))).slice(1, -1) };
    pastTexts.set(key, past);
  }
  return [past.text, JSON.stringify(packSpans(history.slice(-1), key.end)[0])];
}
