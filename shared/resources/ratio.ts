import { parseQuantity } from "../kubernetes/quantity.ts";

/** One quantity over another, rounded down to thousandths, so that 1 is never reached early. */
export function ratioOf(part: string | number = "", whole: string | number = ""): number | undefined {
  const above = parseQuantity(part);
  const below = parseQuantity(whole);
  return above && below?.nanos ? Number((1000n * above.nanos) / below.nanos) / 1000 : undefined;
}
