/** In UTF-16 units, so that a part stays under the 2 MB of a row however it is encoded. */
const PART = 500_000;

const keyOf = (key: string, part: number) => (part === 0 ? key : `part/${part}/${key}`);

/** For a JSON value that grows with the fleet. It takes one row, or as many as it needs. */
export function putLong(kv: SyncKvStorage, key: string, value: object): void {
  const text = JSON.stringify(value);
  const parts = Math.ceil(text.length / PART);
  // Writes with no await between them are committed together.
  for (let part = 0; part < parts; part++) kv.put(keyOf(key, part), text.slice(part * PART, (part + 1) * PART));
  deleteFrom(kv, key, parts);
}

/** `start` is the key's own row, for a caller who has read it already. */
export function getLong<T>(kv: SyncKvStorage, key: string, start = kv.get<string>(key)): T | undefined {
  let text = start ?? "";
  for (let part = 1; text.length === part * PART; part++) text += kv.get<string>(keyOf(key, part)) ?? "";
  return text === "" ? undefined : JSON.parse(text);
}

export const deleteLong = (kv: SyncKvStorage, key: string): void => deleteFrom(kv, key, 0);

function deleteFrom(kv: SyncKvStorage, key: string, first: number): void {
  for (let part = first; kv.get(keyOf(key, part)) !== undefined; part++) kv.delete(keyOf(key, part));
}
