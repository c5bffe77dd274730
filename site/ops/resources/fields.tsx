import { isDefined, isObject } from "../../../shared/lib/collections.ts";
import { tags } from "../parts/facts.tsx";
import { spaced } from "../parts/words.ts";

const isNested = (value: unknown) => typeof value === "object" && value !== null;

export const hasContent = (value: unknown): boolean =>
  typeof value === "object" ? Object.values(value ?? {}).some(hasContent) : isDefined(value) && value !== "";

/** Any JSON, as names and values. */
export function FieldTree({ value }: { value: unknown }) {
  if (Array.isArray(value)) {
    return value.some(isNested) ? (
      <ol class="field-list">
        {value.map((item, index) => (
          <li key={index}>
            <FieldTree value={item} />
          </li>
        ))}
      </ol>
    ) : (
      tags(value.map(String))
    );
  }
  if (!isObject(value)) return typeof value === "boolean" ? (value ? "Yes" : "No") : String(value);
  return (
    <dl class="fields">
      {Object.entries(value)
        .filter(([, field]) => hasContent(field))
        .map(([name, field]) => (
          <div key={name}>
            {/* Label keys and resource names are shown as they are. */}
            <dt>{/^[a-z]+$/i.test(name) && name !== "cpu" ? spaced(name) : name}</dt>
            <dd>
              <FieldTree value={field} />
            </dd>
          </div>
        ))}
    </dl>
  );
}
