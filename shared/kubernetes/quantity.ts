/** An exact amount in billionths, with the family of suffixes that it prints in. */
export interface Quantity {
  readonly nanos: bigint;
  readonly family: "decimal" | "binary" | "exponent";
}

/** Quantities by resource name, as Kubernetes writes them. */
export type ResourceList = Record<string, string>;

export const ZERO: Quantity = { nanos: 0n, family: "decimal" };
const NANOS_PER_UNIT = 1_000_000_000n;

const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const SYNTAX = /^([+-]?)(\d{0,40})(?:\.(\d{0,40}))?(?:([KMGTPE]i)|[eE]([+-]?\d{1,2})|([numkMGTPE]?))$/;

const MOST_REMEMBERED = 2000;
const remembered = new Map<string | number, Quantity>();

/** A cluster repeats the same few amounts, so the results are cached. */
export function parseQuantity(value: string | number): Quantity | undefined {
  const known = remembered.get(value);
  if (known) return known;
  const quantity = parse(value);
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  if (quantity) remembered.set(value, quantity);
  return quantity;
}

function parse(value: string | number): Quantity | undefined {
  const match = SYNTAX.exec(String(value).trim());
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", binary, exponent, decimal = ""] = match;
  if (whole === "" && fraction === "") return undefined;

  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ""));
  const shift = (exponent ? Number(exponent) + 9 : DECIMAL_SUFFIXES.indexOf(decimal) * 3) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(shift));
  // Kubernetes rounds what is finer than a billionth away from zero.
  const nanos = shift >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return { nanos: sign === "-" ? -nanos : nanos, family: binary ? "binary" : exponent ? "exponent" : "decimal" };
}

/** The canonical form: an integer with the largest exact suffix of its family. */
export function formatQuantity({ nanos, family }: Quantity): string {
  if (nanos === 0n) return "0";
  const size = nanos < 0n ? -nanos : nanos;
  if (family === "binary" && size % NANOS_PER_UNIT === 0n && size >= 1024n * NANOS_PER_UNIT) {
    const { rest, steps } = factorOut(nanos / NANOS_PER_UNIT, 1024n, BINARY_SUFFIXES.length - 1);
    return `${rest}${BINARY_SUFFIXES[steps]}`;
  }
  const { rest, steps } = factorOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  const exponent = steps * 3 - 9;
  return family === "exponent" && exponent !== 0 ? `${rest}e${exponent}` : `${rest}${DECIMAL_SUFFIXES[steps]}`;
}

function factorOut(value: bigint, base: bigint, most: number) {
  let rest = value;
  let steps = 0;
  for (; steps < most && rest % base === 0n; steps++) rest /= base;
  return { rest, steps };
}

export const add = (a: Quantity, b: Quantity): Quantity => ({
  nanos: a.nanos + b.nanos,
  family: a.nanos === 0n ? b.family : a.family,
});

export const multiply = (quantity: Quantity, factor: number): Quantity => ({
  nanos: quantity.nanos * BigInt(factor),
  family: quantity.family,
});

export const subtract = (a: Quantity, b: Quantity): Quantity => add(a, multiply(b, -1));

export const larger = (a: Quantity, b: Quantity): Quantity => (b.nanos > a.nanos ? b : a);

/** Cores, bytes or a count. Inexact, so for percentages and charts only. */
export const toNumber = ({ nanos }: Quantity): number => Number(nanos) / 1e9;

/** Neither rounded nor capped. Undefined when `whole` is zero. */
export const percentOf = (part: Quantity, whole: Quantity): number | undefined =>
  whole.nanos > 0n ? Number((part.nanos * 10n ** 17n) / whole.nanos) / 1e15 : undefined;

/** One quantity over another, rounded down to thousandths, so that 1 is never reached early. */
export function ratioOf(part: string | number = "", whole: string | number = ""): number | undefined {
  const above = parseQuantity(part);
  const below = parseQuantity(whole);
  return above && below?.nanos ? Number((1000n * above.nanos) / below.nanos) / 1000 : undefined;
}
