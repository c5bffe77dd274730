export interface FormValues {
  text(name: string): string;
  /** The value of a `Choices` or a select, whose options are all of type `T`. */
  choice<T extends string>(name: string): T;
  all(name: string): string[];
  checked(name: string): boolean;
  /** Whether the field differs from what the form first showed. */
  changed(name: string): boolean;
  /** Of a body whose keys are the fields' names, the entries whose fields have changed. */
  onlyChanged<Body extends object>(body: Body): Partial<Body>;
  /** The form's `version` when its author began to edit. */
  version?: number;
}

export function readFields(data: FormData, initial: FormData, version?: number): FormValues {
  // Options may arrive in another order after a refresh, which is no change.
  const valueIn = (from: FormData, name: string) => JSON.stringify(from.getAll(name).sort());
  const changed = (name: string) => valueIn(data, name) !== valueIn(initial, name);
  return {
    text: (name) => String(data.get(name) ?? "").trim(),
    choice: <T>(name: string) => data.get(name) as T,
    all: (name) => data.getAll(name).map(String),
    checked: (name) => data.has(name),
    changed,
    onlyChanged: <Body extends object>(body: Body) =>
      Object.fromEntries(Object.entries(body).filter(([name]) => changed(name))) as Partial<Body>,
    version,
  };
}
