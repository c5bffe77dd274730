import { signal } from "@preact/signals";

const query = signal(new URLSearchParams(location.search));
addEventListener("popstate", () => {
  query.value = new URLSearchParams(location.search);
});

/** A value that lives in the URL's query, so that the page can be linked to and reloaded. */
export function useParam(name: string, fallback = ""): [string, (value: string) => void] {
  const set = (value: string) => {
    const address = new URL(location.href);
    if (value === fallback) address.searchParams.delete(name);
    else address.searchParams.set(name, value);
    history.replaceState(null, "", address);
    query.value = address.searchParams;
  };
  return [query.value.get(name) ?? fallback, set];
}

export function keepOnlyParams(names: readonly string[]) {
  const address = new URL(location.href);
  address.search = new URLSearchParams([...address.searchParams].filter(([name]) => names.includes(name))).toString();
  history.replaceState(null, "", address);
  query.value = address.searchParams;
}

/** Whether every word of the search is in one of the texts, in any case. */
export function matches(search: string, ...texts: (string | undefined)[]): boolean {
  const haystack = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}

export function SearchFilter({ label, param = "q" }: { label: string; param?: string }) {
  const [value, set] = useParam(param);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={value}
      onInput={(event) => set(event.currentTarget.value)}
    />
  );
}

export interface Option {
  value: string;
  label: string;
}

interface ChoiceProps {
  label: string;
  param: string;
  /** The first is the default, and is left out of the URL. */
  options: Option[];
}

export function SelectFilter({ label, param, options }: ChoiceProps) {
  const [value, set] = useParam(param, options[0]?.value);
  // A link may name a value that is gone. It still filters, so it is still shown.
  const shown = options.some((option) => option.value === value) ? options : [...options, { value, label: value }];
  return (
    <select aria-label={label} value={value} onChange={(event) => set(event.currentTarget.value)}>
      {shown.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

/** The default is `usual`, or else the first option. */
export function TabsFilter({ label, param, options, usual }: ChoiceProps & { usual?: string }) {
  const [current, set] = useParam(param, usual ?? options[0]?.value);
  return (
    <fieldset class="tabs" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === current}
          onClick={() => set(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
