import { renderMarkdown } from "../../../lib/markdown.ts";

/** The one place where a view writes HTML. `renderMarkdown` escapes whatever HTML the author typed. */
export const Markdown = ({ text }: { text: string }) => (
  <div class="prose" dangerouslySetInnerHTML={{ __html: renderMarkdown(text) }} />
);
