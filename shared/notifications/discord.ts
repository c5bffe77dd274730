import { iso } from "../lib/time.ts";
import { type Message, truncate } from "./message.ts";

const COLOURS: Record<Message["tone"], number> = {
  good: 0x2f9e44,
  none: 0x1c7ed6,
  minor: 0xf59f00,
  major: 0xe8590c,
  critical: 0xe03131,
};

/** A bare address is left whole, since a backslash would break the link. */
const escaped = (text: string) =>
  text.replace(/(https?:\/\/[\w./?&=%#:+-]+)|[\\`*_~|<>#@[\]]/g, (match, address) => address ?? `\\${match}`);

/** The limits here add up to less than the 6,000 characters that Discord allows an embed. */
export const discordPayload = ({ headline, body, facts, tone, link }: Message, at: number) => ({
  allowed_mentions: { parse: [] },
  embeds: [
    {
      title: truncate(headline, 256, escaped),
      url: link,
      description: truncate(body, 3400, escaped) || undefined,
      color: COLOURS[tone],
      fields: facts.map(([name, value]) => ({
        name,
        value: truncate(value, 1024, escaped),
        inline: value.length <= 50,
      })),
      timestamp: iso(at),
    },
  ],
});
