import { Environment } from "@marcbachmann/cel-js";
import { compareVersions } from "compare-versions";
import { parseQuantity } from "../../kubernetes/quantity.ts";
import { compare } from "../../lib/collections.ts";
import type { DeviceTraits } from "../../resources/devices.ts";

// https://kubernetes.io/docs/reference/using-api/cel/ describes the functions that Kubernetes adds to CEL.

class CelQuantity {
  readonly nanos: bigint;
  constructor(text: string | number) {
    const quantity = parseQuantity(text);
    if (!quantity) throw new Error(`${text} is not a quantity.`);
    this.nanos = quantity.nanos;
  }
}

class CelVersion {
  constructor(readonly text: string) {}
}

function createEnvironment(): Environment {
  const cel = new Environment({ enableOptionalTypes: true, limits: { maxAstNodes: 1000 } })
    .registerVariable("device", "map")
    .registerType("Quantity", CelQuantity)
    .registerType("Semver", CelVersion)
    .registerFunction("quantity(string): Quantity", (text: string) => new CelQuantity(text))
    .registerFunction("semver(string): Semver", (text: string) => new CelVersion(text));
  function ordered<T>(type: string, order: (a: T, b: T) => number): void {
    cel
      .registerFunction(`${type}.compareTo(${type}): int`, (a: T, b: T) => BigInt(order(a, b)))
      .registerFunction(`${type}.isGreaterThan(${type}): bool`, (a: T, b: T) => order(a, b) > 0)
      .registerFunction(`${type}.isLessThan(${type}): bool`, (a: T, b: T) => order(a, b) < 0)
      .registerOperator(`${type} == ${type}`, (a: T, b: T) => order(a, b) === 0);
  }
  ordered<CelQuantity>("Quantity", (a, b) => compare(a.nanos, b.nanos));
  ordered<CelVersion>("Semver", (a, b) => compareVersions(a.text, b.text));
  return cel;
}

/** Built on first use, because most clusters have no devices and every isolate would pay for it. */
let environment: Environment | undefined;

/** Undefined when the expression cannot be evaluated here. The device may then match. */
export type DeviceSelector = (driver: string, traits: DeviceTraits) => boolean | undefined;

export function compileSelector(expression: string): DeviceSelector {
  environment ??= createEnvironment();
  if (!isCheap(expression) || !environment.check(expression).valid) return () => undefined;
  const evaluate = environment.parse(expression);
  // Kubernetes reads a domain that the device lacks as an empty map, but does not say that it is `in` the device.
  const indexed = /\bin\s+device\./.test(expression) ? [] : [...expression.matchAll(/\[\??\s*["']([^"']+)["']\s*\]/g)];
  const domains = indexed.map(([, domain = ""]) => domain);
  return (driver, { attributes = {}, capacity = {} }) => {
    try {
      const device = {
        driver,
        attributes: byDomain(attributes, driver, domains, attributeValue),
        capacity: byDomain(capacity, driver, domains, ({ value }) => new CelQuantity(value)),
      };
      const result: unknown = evaluate({ device });
      return typeof result === "boolean" ? result : undefined;
    } catch {
      return undefined;
    }
  };
}

/**
 * A pasted manifest brings its own expressions, and this evaluator has no cost limit. So loops may not nest, and a
 * pattern must be a literal that JavaScript cannot backtrack through for long.
 */
function isCheap(expression: string): boolean {
  const count = (pattern: RegExp, text = expression) => text.match(pattern)?.length ?? 0;
  const patterns = [...expression.matchAll(/\bmatches\(\s*r?(["'])([^"']*)\1\s*\)/g)].map(([, , text = ""]) => text);
  return (
    count(/\b(all|exists|exists_one|map|filter)\s*\(/g) <= 1 &&
    count(/\bbind\s*\(/g) <= 2 &&
    count(/\bmatches\b/g) === patterns.length &&
    patterns.every((text) => count(/[*+{]/g, text) <= 2 && count(/[?|]/g, text) <= 6 && !/\)[*+{]|\\[xuU\d]/.test(text))
  );
}

type Attribute = NonNullable<DeviceTraits["attributes"]>[string];

const attributeValue = ({ int, bool, string, version }: Attribute) =>
  int !== undefined ? BigInt(int) : version !== undefined ? new CelVersion(version) : (bool ?? string);

/** A name with no domain is in the driver's. */
function byDomain<T>(named: Record<string, T>, driver: string, domains: string[], convert: (value: T) => unknown) {
  const grouped = new Map(domains.map((domain) => [domain, new Map<string, unknown>()]));
  for (const [name, value] of Object.entries(named)) {
    const [id = "", domain = driver] = name.split("/").reverse();
    grouped.set(domain, (grouped.get(domain) ?? new Map<string, unknown>()).set(id, convert(value)));
  }
  return grouped;
}

/** An attribute's value as text, by its full name, for comparing two devices. */
export function attributeOf(driver: string, { attributes = {} }: DeviceTraits, name: string): string | undefined {
  const isNamed = (key: string) => key === name || `${driver}/${key}` === name;
  const [, value] = Object.entries(attributes).find(([key]) => isNamed(key)) ?? [];
  return value && JSON.stringify(value);
}
