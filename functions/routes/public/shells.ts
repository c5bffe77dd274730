import type { Branding } from "../../../shared/public/report.ts";
import type { PageContent } from "../../../shared/public/views/documents.tsx";
import { configOf, type Env } from "../../env.ts";
import { pageHeaders } from "./page-headers.ts";
import type { Rendering } from "./serve.ts";

const HTML = "text/html; charset=utf-8";

const shells = new Map<string, string>();

/** One of Astro's built pages. Its headers are dropped: with the file's ETag, a browser would keep an old status. */
async function readShell(assets: Fetcher, path: string): Promise<string | undefined> {
  const kept = shells.get(path);
  if (kept) return kept;
  const response = await assets.fetch(`https://assets.invalid${path}`);
  const html = await response.text();
  if (!response.ok) return undefined;
  shells.set(path, html);
  return html;
}

/** Completes a built page with what the views rendered, and with the config's look. */
export async function publicPage(
  assets: Fetcher,
  shellPath: string,
  { accent, logo, languages }: Branding,
  { language, head, body }: PageContent,
): Promise<Rendering> {
  const shell = await readShell(assets, shellPath);
  if (!shell) throw new Error(`The site has no page at ${shellPath}. Build it with "npm run build".`);

  const styles = accent ? [`:root{--brand:${accent}}`] : [];
  const append = (html: string) => ({ element: (element: Element) => void element.append(html, { html: true }) });
  const page = new HTMLRewriter()
    .on("html", { element: (element) => void (accent && element.setAttribute("class", "branded")) })
    .on("html", { element: (element) => void element.setAttribute("lang", language) })
    .on("head", append(head + styles.map((style) => `<style>${style}</style>`).join("")))
    .on("body", append(body))
    .transform(new Response(shell));
  const headers = {
    ...(await pageHeaders({ styles, image: logo })),
    "Content-Language": language,
    ...(languages.length > 1 && { Vary: "Accept-Language" }),
  };
  return { type: HTML, body: await page.text(), headers };
}

const inline = (html: string, tag: string) =>
  [...html.matchAll(new RegExp(`<${tag}>(.*?)</${tag}>`, "gs"))].map(([, text = ""]) => text);

/**
 * An operator page holds no data. Astro starts its islands from inline code, which is allowed by its hash. `notes`
 * become `data-` attributes of the root element, where the page's script reads them.
 */
export async function operatorPage(env: Env, path: string, notes: Record<string, string> = {}) {
  const [, page] = /^(\/ops(?:\/[a-z-]+)*)\/?$/.exec(path) ?? [];
  const html = page && (await readShell(env.ASSETS, `${page}/`));
  if (!html) return undefined;
  const headers = await pageHeaders({ scripts: inline(html, "script"), styles: inline(html, "style") });
  const annotate = (root: Element) => {
    if (configOf(env).signIn) root.setAttribute("data-single-sign-on", "");
    // HTMLRewriter escapes only the quotes in a value.
    for (const [name, value] of Object.entries(notes)) root.setAttribute(`data-${name}`, escapeHtml(value));
  };
  return new HTMLRewriter()
    .on("html", { element: annotate })
    .transform(new Response(html, { headers: { ...headers, "Content-Type": HTML, "Cache-Control": "no-store" } }));
}

const escapeHtml = (text: string) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
