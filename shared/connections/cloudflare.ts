/** Cloudflare marks the page that it shows, in place of the answer, to a client that it takes for a bot. */
export const isBotChallenge = (headers: Headers): boolean => headers.get("cf-mitigated") === "challenge";

const BOT_CHALLENGE_ADVICE =
  "Cloudflare answered with a bot challenge, which no program can solve. Turn off Bot Fight Mode for that zone, or let this host skip the rule that challenges it.";

/** These come from Cloudflare, also when a Worker calls a server that is not behind it. The server saw no request. */
const CLOUDFLARE_STATUS_ADVICE: Partial<Record<number, string>> = {
  526: "Cloudflare does not trust the server's certificate (HTTP 526). It needs a current one from a public CA, or a tunnel in front of it.",
  530: "Cloudflare could not find the server (HTTP 530). Check that its name has a public DNS record and, if it is behind a tunnel, that cloudflared runs.",
};

/** What it means when Cloudflare answered in a server's place. Undefined for any other answer. */
export const cloudflareAdvice = ({ status, headers }: { status: number; headers: Headers }): string | undefined =>
  isBotChallenge(headers) ? BOT_CHALLENGE_ADVICE : CLOUDFLARE_STATUS_ADVICE[status];
