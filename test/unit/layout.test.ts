import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

const sourcesIn = (root) =>
  readdirSync(root, { recursive: true })
    .map((name) => posix.join(root, name.replaceAll("\\", "/")))
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => ({ path, text: readFileSync(path, "utf8") }));

const folderOf = (path) => path.split("/")[1];

/** The manual's table is the rule, so that the two cannot drift apart. */
const ORDER = [...readFileSync("docs/architecture.md", "utf8").matchAll(/^\| `shared\/([\w-]+)\/` \|/gm)].map(
  ([, folder]) => folder,
);

test("the architecture page lists every folder of shared/, and nothing lies outside them", () => {
  const folders = new Set(sourcesIn("shared").map(({ path }) => folderOf(path)));
  expect([...folders].sort()).toEqual(ORDER.toSorted());
});

test("each file that the architecture page names exists, and is named once", () => {
  const named = readFileSync("docs/architecture.md", "utf8").match(
    /(?<=`)(functions|shared|site|cli)\/[\w/-]+\.tsx?(?=`)/g,
  );
  expect(named.filter((path, index) => !existsSync(path) || named.indexOf(path) !== index)).toEqual([]);
});

test("a folder of shared/ imports only folders listed above it", () => {
  const upward = sourcesIn("shared").flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import |import\()"(\.[^"]+)"/g)]
      .map(([, specifier]) => posix.join(posix.dirname(path), specifier))
      .filter((imported) => ORDER.indexOf(folderOf(imported)) > ORDER.indexOf(folderOf(path)))
      .map((imported) => `${path} imports ${imported}`),
  );
  expect(upward).toEqual([]);
});

test("shared/ reads no clock and no random source", () => {
  const impure = /Date\.now\(|new Date\(\)|Temporal\.Now|performance\.now|Math\.random|randomUUID|getRandomValues/;
  expect(sourcesIn("shared").flatMap(({ path, text }) => (impure.test(text) ? [path] : []))).toEqual([]);
});

test("an exported name is defined in one file", () => {
  const files = new Map();
  for (const { path, text } of ["shared", "functions", "site", "cli"].flatMap(sourcesIn)) {
    for (const [, name] of text.matchAll(/^export (?:async )?(?:const|let|function\*?|class|interface|type) (\w+)/gm))
      files.set(name, new Set(files.get(name)).add(path));
  }
  expect([...files].filter(([, paths]) => paths.size > 1)).toEqual([]);
});
