import { useParam } from "../kit/filters.tsx";

/** A filter that a link brought, which can only be taken off. */
export function Narrowed({ param, label }: { param: string; label: string }) {
  const [value, set] = useParam(param);
  return value ? (
    <button type="button" class="button narrowed" title="Remove this filter" onClick={() => set("")}>
      {label} {value} <span aria-hidden="true">✕</span>
    </button>
  ) : null;
}
