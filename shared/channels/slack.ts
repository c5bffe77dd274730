import { type Channel, type Message, truncate } from "./channel.ts";

/** Slack reads only these three characters as markup for mentions and links. */
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const plain = (text: string, limit: number) => ({
  type: "plain_text",
  text: truncate(text, limit, escaped),
  emoji: false,
});

/** Block Kit. Slack rejects the whole message if one text is empty or too long. */
function payload({ headline, body, facts, link }: Message) {
  const details = [
    ...facts.map(([name, value]) => plain(`${name}: ${value}`, 2000)),
    ...(link ? [{ type: "mrkdwn", text: `<${escaped(link)}|Details>`, verbatim: true }] : []),
  ];
  return {
    text: truncate(headline, 3000, escaped),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: "header", text: plain(headline, 150) },
      ...(body ? [{ type: "section", text: plain(body, 3000) }] : []),
      ...(details.length > 0 ? [{ type: "context", elements: details }] : []),
    ],
  };
}

export const slack: Channel = {
  post: ({ message }) => ({ body: JSON.stringify(payload(message)) }),
  // Slack names the cause in one word, like invalid_blocks.
  readError: ({ body }) => ({ cause: /^[a-z_]{1,40}$/.test(body) ? body : undefined }),
};
