import * as z from "zod";

export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

export const Requirement = z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() });
export type Requirement = z.infer<typeof Requirement>;

export const LabelSelector = z.object({
  matchLabels: Labels.optional(),
  matchExpressions: z.array(Requirement).optional(),
});
export type LabelSelector = z.infer<typeof LabelSelector>;

/** Reads own keys only, because a label may be called "constructor". */
export const labelOf = (labels: Labels | undefined, key: string): string | undefined =>
  labels && Object.hasOwn(labels, key) ? labels[key] : undefined;

export const hasLabels = (labels: Labels | undefined, wanted: Labels | undefined): boolean =>
  Object.entries(wanted ?? {}).every(([key, value]) => labelOf(labels, key) === value);

export function meetsRequirement(labels: Labels | undefined, { key, operator, values = [] }: Requirement): boolean {
  const value = labelOf(labels, key);
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
      return integer(value) > integer(values[0]);
    case "Lt":
      return integer(value) < integer(values[0]);
    default:
      return false;
  }
}

const integer = (text: string | undefined) => (text && /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN);

/** As in Kubernetes, an absent selector matches nothing and an empty one everything. */
export const matchesSelector = (labels: Labels | undefined, selector: LabelSelector | undefined): boolean =>
  selector !== undefined &&
  hasLabels(labels, selector.matchLabels) &&
  (selector.matchExpressions ?? []).every((requirement) => meetsRequirement(labels, requirement));
