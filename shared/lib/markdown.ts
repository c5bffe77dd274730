import MarkdownIt, { type Token } from "markdown-it";

// Only the syntax listed here is enabled, so raw HTML and images stay text.
const markdown = new MarkdownIt("zero", { linkify: true, breaks: true })
  .enable(["heading", "list", "blockquote", "fence"])
  .enable(["emphasis", "strikethrough", "backticks", "link", "autolink", "linkify", "newline", "escape", "entity"]);

markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

// An update's headings become bold lines, so that they do not break the heading order of the page around it.
markdown.renderer.rules.heading_open = () => "<p><strong>";
markdown.renderer.rules.heading_close = () => "</strong></p>\n";

markdown.renderer.rules.link_open = (tokens, index, options, _, renderer) => {
  tokens[index]?.attrSet("rel", "nofollow noreferrer");
  return renderer.renderToken(tokens, index, options);
};

/** HTML that is safe to place in a page, whoever wrote the text. */
export const renderMarkdown = (text: string): string => markdown.render(text).trimEnd();

/** The words without their markup. Paragraphs and list items keep their lines, and links their address. */
export function markdownToText(text: string): string {
  let result = "";
  let prefix = "";
  let depth = -1;
  let tight = false;
  for (const token of markdown.parse(text, {})) {
    if (token.type === "list_item_open") prefix = `${"  ".repeat(++depth)}${token.info}${token.info ? "." : "-"} `;
    if (token.type === "list_item_close") [prefix, depth] = ["", depth - 1];
    if (token.type !== "inline" && token.type !== "fence") continue;

    const gap = result === "" ? "" : tight && prefix ? "\n" : "\n\n";
    result += gap + prefix + (token.children ? inlineText(token.children) : token.content.trimEnd());
    [prefix, tight] = ["", depth >= 0];
  }
  return result;
}

function inlineText(tokens: readonly Token[]): string {
  let address = "";
  const parts = tokens.map((token) => {
    if (token.type === "link_open") address = token.info === "auto" ? "" : String(token.attrGet("href"));
    if (token.type === "link_close" && address) return ` (${address})`;
    return token.type.endsWith("break") ? "\n" : token.content;
  });
  return parts.join("");
}

/** Escapes text as one line of Markdown. Ordinary names stay unescaped, because the API shows the Markdown source. */
export const escapeMarkdown = (text: string): string =>
  text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*_~[\]<@]|&(?=#?\w+;)|:(?=\/)|^[-+#>]/g, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
