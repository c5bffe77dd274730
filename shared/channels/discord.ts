import * as z from "zod";
import { parseJson } from "../lib/json.ts";
import { iso, SECOND } from "../lib/time.ts";
import { type Channel, type Message, truncate } from "./channel.ts";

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
const payload = ({ headline, body, facts, tone, link }: Message, at: number) => ({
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

const RateLimited = z.object({ retry_after: z.number().nonnegative() });

export const discord: Channel = {
  post: ({ message, at, sender }) => ({
    body: JSON.stringify(payload(message, at)),
    // Discord may block a client whose user agent has any other form.
    headers: { "user-agent": `DiscordBot (${new URL(sender.url ?? "http://localhost").origin}, ${sender.version})` },
    // Otherwise Discord answers before it has saved the message.
    query: { wait: "true" },
  }),
  readError: ({ status, body }) => ({
    isGone: status === 404,
    wait: (RateLimited.safeParse(parseJson(body)).data?.retry_after ?? 0) * SECOND,
  }),
};
