import { parseQuantity, toNumber } from "./quantity.ts";

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

const threeFigures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const rounded = (value: number) =>
  Math.abs(value) >= 100 ? Math.round(value).toLocaleString("en") : threeFigures.format(value);

/** Quotas put a prefix before the resource, as in `requests.memory`. */
export const isBytes = (resource: string): boolean => /(^|[.-])(memory|storage|hugepages-\w+)$/.test(resource);

export const byteScale = (bytes: number): number => Math.max(0, Math.floor(Math.log2(Math.abs(bytes)) / 10));

/** Cores, bytes or a count, to three figures: "24.1 cores", "161 GiB". */
export function formatAmount(resource: string, amount: number): string {
  if (isBytes(resource)) return `${rounded(amount / 1024 ** byteScale(amount))} ${BYTE_UNITS[byteScale(amount)]}`;
  return /(^|\.)cpu$/.test(resource) ? `${rounded(amount)} ${amount === 1 ? "core" : "cores"}` : rounded(amount);
}

export function amountOf(quantity: string | undefined): number | undefined {
  const parsed = quantity === undefined ? undefined : parseQuantity(quantity);
  return parsed && toNumber(parsed);
}

export function formatQuantityOf(resource: string, quantity: string): string {
  const amount = amountOf(quantity);
  return amount === undefined ? quantity : formatAmount(resource, amount);
}
