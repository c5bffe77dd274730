import { useParam } from "../kit/filters.tsx";

/** A filter that came from a link. It can be removed, but not edited. */
export function Narrowed({ param, label }: { param: string; label: string }) {
  const [value, set] = useParam(param);
  return value ? (
    <button type="button" class="button narrowed" title="Remove this filter" onClick={() => set("")}>
      {label} {value} <span aria-hidden="true">✕</span>
    </button>
  ) : null;
}
