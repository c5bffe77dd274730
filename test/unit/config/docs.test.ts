import { existsSync, readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { resolveFile, withStandInSecrets } from "../../../cli/config-file.ts";
import { program } from "../../../cli/program.ts";
import { parseYaml } from "../../../cli/yaml-file.ts";
import { configJsonSchema } from "../../../shared/config/json-schema.ts";

const schema = configJsonSchema();
const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && existsSync(page),
);

// One setting at the top level is enough to make a block a config, so a misspelt neighbour cannot hide it.
const A_SETTING = new RegExp(`^(# fleetlamp\\.yaml|(${Object.keys(schema.properties).join("|")}):)`, "m");

const MANIFEST_OR_SCENARIO = /^(apiVersion|steps):/m;

const examples = pages.flatMap((page) =>
  new MarkdownIt()
    .parse(readFileSync(page, "utf8"), {})
    .filter(({ info, content }) => info === "yaml" && A_SETTING.test(content) && !MANIFEST_OR_SCENARIO.test(content))
    .map(({ content, map }) => [`${page}:${map[0] + 1}`, content]),
);

test("the manual has examples to check", () => expect(examples.length).toBeGreaterThan(5));

const editor = new Ajv({ strict: false });
const isValid = editor.compile(schema);

test.each(examples)("the example at %s is a valid config, to the reader and to an editor", (place, yaml) => {
  const file = parseYaml(yaml, place);
  resolveFile(
    file,
    withStandInSecrets(file, () => undefined),
  );
  isValid(file.value);
  expect(isValid.errors).toBeNull();
});

test("the configuration page names every setting", () => {
  const page = readFileSync("docs/configuration.md", "utf8");
  const settings = new Set();
  JSON.stringify(schema, (key, value) => {
    if (key === "properties") for (const name of Object.keys(value)) settings.add(name);
    return value;
  });
  settings.delete("$schema");
  expect([...settings].filter((name) => !new RegExp(`\`${name}\`|\\b${name}:|## ${name}`).test(page))).toEqual([]);
});

test("every fleetlamp command in the manual exists, and takes the flags that it is given", () => {
  const uses = pages.flatMap((page) => [
    ...readFileSync(page, "utf8").matchAll(/(?:^|`|npx )fleetlamp ([a-z-]+)([^`|#>\n]*)/gm),
  ]);
  expect(uses.length).toBeGreaterThan(20);
  for (const [use, name, rest] of uses.filter(([, name]) => !name.startsWith("-"))) {
    const parent = program.commands.find((each) => each.name() === name);
    const command = parent?.commands.find((each) => rest.startsWith(` ${each.name()}`)) ?? parent;
    expect(command, use).toBeDefined();
    const known = command.options.map((option) => option.name());
    expect([...known, "help"], use).toEqual(expect.arrayContaining(rest.match(/(?<= --)[a-z-]+/g) ?? []));
  }
});
