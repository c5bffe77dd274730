import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addAmounts,
  canonicalResources,
  formatAmounts,
  parseAmounts,
  subtractAmounts,
  sumResources,
} from "../../../shared/kubernetes/amounts.ts";
import {
  add,
  formatQuantity,
  multiply,
  parseQuantity,
  percentOf,
  subtract,
} from "../../../shared/kubernetes/quantity.ts";

const canonical = (text) => formatQuantity(parseQuantity(text));
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1441, numRuns: 500 });

const decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].map((suffix, step) => [
  suffix,
  1000n ** BigInt(step),
]);
const binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].map((suffix, step) => [
  suffix,
  1024n ** BigInt(step + 1) * 10n ** 9n,
]);
const exponents = [-9, -3, 0, 2, 6].map((power) => [`e${power}`, 10n ** BigInt(power + 9)]);
const suffix = fc.constantFrom(...decimal, ...binary, ...exponents);
const digits = fc.bigInt({ min: -(10n ** 12n), max: 10n ** 12n });
const text = fc.tuple(digits, suffix).map(([number, [unit]]) => `${number}${unit}`);
const quantity = text.map(parseQuantity);
const list = fc.dictionary(fc.constantFrom("cpu", "memory", "constructor", "example.com/x"), text);

test.each([
  ["1.5Gi", "1536Mi"],
  ["0.5", "500m"],
  [".5", "500m"],
  ["5.", "5"],
  ["+1000", "1k"],
  ["1000m", "1"],
  ["0Gi", "0"],
  ["1024Mi", "1Gi"],
  ["0.5Ki", "512"],
  ["1.0001Ki", "1024102400u"],
  ["12e6", "12e6"],
  ["1E4", "10e3"],
  ["1E", "1E"],
  ["-1.5Gi", "-1536Mi"],
  ["0.1n", "1n"],
  ["9007199254740993", "9007199254740993"],
  [1000, "1k"],
  [0.25, "250m"],
])("%s is written %s", (given, expected) => {
  expect(canonical(given)).toBe(expected);
});

test.each(["", ".", "Gi", "1K", "1ki", "1 Gi", "1e", "1Gi1", "1,5", "--1", "0x10", "NaN", "1e999"])(
  "%j is no quantity",
  (given) => {
    expect(parseQuantity(given)).toBeUndefined();
  },
);

test("a sum takes the family of its first operand that is not zero", () => {
  const sum = (...texts) => formatQuantity(texts.map(parseQuantity).reduce(add));
  expect(sum("1Mi", "1048576")).toBe("2Mi");
  expect(sum("1048576", "1Mi")).toBe("2097152");
  expect(sum("0", "1Mi", "1048576")).toBe("2Mi");
});

test("percentages are neither rounded nor capped, and there is none of zero", () => {
  const percent = (part, whole) => percentOf(parseQuantity(part), parseQuantity(whole));
  expect(percent("1", "3")).toBeCloseTo(100 / 3, 12);
  expect(percent("5600m", "7")).toBe(80);
  expect(percent("3Ti", "2Ti")).toBe(150);
  expect(percent("1", "0")).toBeUndefined();
});

test("a list leaves out what is no quantity", () => {
  expect(canonicalResources({ cpu: 2, memory: "plenty", pods: "1000" })).toEqual({ cpu: "2", pods: "1k" });
});

test("any number with any suffix is read exactly", () => {
  holds(digits, suffix, (number, [unit, nanos]) => parseQuantity(`${number}${unit}`).nanos === number * nanos);
});

test("writing a quantity loses nothing and leaves no fraction", () => {
  holds(quantity, (given) => {
    const written = formatQuantity(given);
    expect(written).not.toContain(".");
    expect(parseQuantity(written).nanos).toBe(given.nanos);
  });
});

test("the canonical form is its own canonical form", () => {
  holds(text, (given) => canonical(canonical(given)) === canonical(given));
});

test("subtraction undoes addition, and multiplication repeats it", () => {
  holds(quantity, quantity, (a, b) => subtract(add(a, b), b).nanos === a.nanos);
  holds(quantity, (a) => formatQuantity(multiply(a, 3)) === formatQuantity(add(add(a, a), a)));
});

test("no text makes the parser throw", () => {
  const near = fc.string({ unit: fc.constantFrom(..."0123456789.+-eEiKMGmnu ") });
  holds(fc.oneof(near, fc.string()), (given) => ["undefined", "bigint"].includes(typeof parseQuantity(given)?.nanos));
});

test("a sum over shared lists equals the sum taken one by one", () => {
  const values = (amounts) => Object.fromEntries([...amounts].map(([name, { nanos }]) => [name, nanos]));
  holds(fc.array(list, { minLength: 1 }), fc.array(fc.nat()), (lists, picks) => {
    const shared = picks.map((pick) => lists[pick % lists.length]);
    expect(values(sumResources(shared))).toEqual(values(addAmounts(...shared.map(parseAmounts))));
  });
});

test("a difference has the resources of both sides, and may be negative", () => {
  const left = subtractAmounts(parseAmounts({ cpu: "1", pods: "3" }), parseAmounts({ cpu: "1500m", memory: "1Gi" }));
  expect(formatAmounts(left)).toEqual({ cpu: "-500m", memory: "-1Gi", pods: "3" });
});
