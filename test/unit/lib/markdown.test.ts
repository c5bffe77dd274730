import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { escapeMarkdown, markdownToText, renderMarkdown } from "../../../shared/lib/markdown.ts";

const PIECES = [..."\\`*_~[]()<>&#!-+.:/@;\"'= \n1a", "```", "https://a.example", "javascript:", "<img src=x>", "&lt;"];
const markup = fc.array(fc.constantFrom(...PIECES), { maxLength: 20 }).map((pieces) => pieces.join(""));
const seeded = { seed: 6, numRuns: 2000 };

describe("rendering", () => {
  test.each([
    ["**Down** since `10:00`", "<p><strong>Down</strong> since <code>10:00</code></p>"],
    ["one\ntwo", "<p>one<br>\ntwo</p>"],
    ["- a\n- b", "<ul>\n<li>a</li>\n<li>b</li>\n</ul>"],
    ["# Cause", "<p><strong>Cause</strong></p>"],
    ["[help](https://a.example)", '<p><a href="https://a.example" rel="nofollow noreferrer">help</a></p>'],
    ["[us](mailto:a@b.example)", '<p><a href="mailto:a@b.example" rel="nofollow noreferrer">us</a></p>'],
    ["https://a.example", '<p><a href="https://a.example" rel="nofollow noreferrer">https://a.example</a></p>'],
    ["<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"],
  ])("%j", (text, html) => expect(renderMarkdown(text)).toBe(html));

  test.each(["javascript:alert(1)", "JaVa&#115;cript:x", "data:text/html,x", "//a.example", "/ops", "ftp://a.example"])(
    "%s is never a link",
    (url) => expect(renderMarkdown(`[x](${url}) <${url}> ${url}`)).not.toContain("<a"),
  );

  test("an image is never loaded", () => {
    expect(renderMarkdown("![x](https://a.example/x.png)")).not.toContain("<img");
  });

  test("any text gives only the allowed tags and attributes", () => {
    const allowed =
      /<\/?(p|br|em|strong|s|code|pre|ul|ol|li|blockquote|a)( (href="(https?:|mailto:)[^"]*"|(rel|title|start|class)="[^"]*"))*>/g;
    fc.assert(
      fc.property(markup, (text) => void expect(renderMarkdown(text).replace(allowed, "")).not.toMatch(/[<>]/)),
      seeded,
    );
  });
});

test.each([
  ["**Down** & `out` <b>", "Down & out <b>"],
  ["one\ntwo\n\nthree", "one\ntwo\n\nthree"],
  ["See [help](https://a.example) or https://b.example", "See help (https://a.example) or https://b.example"],
  ["Steps:\n\n1. a\n   - b\n2. c\n\nDone", "Steps:\n\n1. a\n  - b\n2. c\n\nDone"],
  ["```\nx < y\n```", "x < y"],
])("the plain text of %j", (text, plain) => expect(markdownToText(text)).toBe(plain));

describe("escaping", () => {
  test.each(["Checkout (EU-west)", "R&D: v1.2", "決済 API"])("leaves %s alone", (name) => {
    expect(escapeMarkdown(name)).toBe(name);
  });

  test("any name renders as its own words and nothing more", () => {
    fc.assert(
      fc.property(markup, (name) => {
        const sentence = `${escapeMarkdown(name)} is down.`;
        expect(markdownToText(sentence)).toBe(`${name} is down.`.replace(/\s+/g, " ").trim());
        expect(renderMarkdown(sentence)).toMatch(/^<p>[^<]*<\/p>$/);
      }),
      seeded,
    );
  });
});
