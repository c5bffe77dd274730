import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";

const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);
const tokensOf = (page) => new MarkdownIt().parse(readFileSync(page, "utf8"), {});

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

const linksOf = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((link) => !link.startsWith("https:"));

test("every link in the manual leads to a file, and to a heading in it", () => {
  const anchors = new Map(pages.map((page) => [page, anchorsOf(page)]));
  const links = pages.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
  const dead = links.filter(({ page, link }) => {
    const [path, anchor] = link.split("#");
    const file = path ? posix.join(posix.dirname(page), path) : page;
    return anchor ? !anchors.get(file)?.includes(anchor) : !existsSync(file);
  });
  expect(links.length).toBeGreaterThan(100);
  expect(dead).toEqual([]);
});
