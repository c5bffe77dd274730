import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { kindKey } from "../../../shared/resources/kind.ts";
import { KINDS } from "../../../shared/resources/registry.ts";

const page = readFileSync(new URL("../../../docs/resources.md", import.meta.url), "utf8");

test("the manual's table of kinds is the registry's", () => {
  const table = page.split("\n## ").find((section) => section.startsWith("Kinds\n"));
  const documented = [...table.matchAll(/^\| (`[^|]+|core) \| ([^|]+) \|/gm)].flatMap(([, groups, kinds]) =>
    groups.split(", ").flatMap((group) => kinds.split(", ").map((kind) => `${group.replace(/`|^core$/g, "")}/${kind}`)),
  );
  expect(documented.sort()).toEqual(
    KINDS.filter(({ internal }) => !internal)
      .map(kindKey)
      .sort(),
  );
});
