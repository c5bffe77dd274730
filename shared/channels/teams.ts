import { type Channel, type Message, truncate } from "./channel.ts";

const COLOURS: Record<Message["tone"], string> = {
  good: "Good",
  none: "Default",
  minor: "Warning",
  major: "Attention",
  critical: "Attention",
};

/** Teams reads Markdown in a TextBlock and in a FactSet, but not in a TextRun. So all text goes in TextRuns. */
const paragraph = (...runs: object[]) => ({
  type: "RichTextBlock",
  inlines: runs.map((run) => ({ type: "TextRun", ...run })),
});

/** With three bytes to a character, these limits keep a card under the 28 kB that Teams accepts. */
const card = ({ headline, body, facts, tone, link }: Message) => ({
  $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
  type: "AdaptiveCard",
  version: "1.2",
  msteams: { width: "Full" },
  body: [
    paragraph({ text: truncate(headline, 256), size: "Medium", weight: "Bolder", color: COLOURS[tone] }),
    ...(body ? [paragraph({ text: truncate(body, 3000) })] : []),
    ...facts.map(([name, value], index) => ({
      ...paragraph({ text: `${name}: `, weight: "Bolder" }, { text: truncate(value, 1000) }),
      spacing: index === 0 ? "Default" : "None",
    })),
  ],
  actions: link && [{ type: "Action.OpenUrl", title: "Details", url: link }],
});

/** An Adaptive Card, for a workflow that starts with "When a Teams webhook request is received". */
export const teams: Channel = {
  post: ({ message }) => ({
    body: JSON.stringify({
      type: "message",
      attachments: [
        { contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content: card(message) },
      ],
    }),
  }),
};
