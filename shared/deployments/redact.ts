const MESSAGE_LENGTH = 500;

/** A repository's or a cluster's address without the parts that can hold a credential. */
export const withoutCredentials = (url: string): string =>
  url
    .replace(/^([a-z][a-z\d+.-]*:\/\/).*@(?!sha\d+:)/is, "$1")
    .replace(/^[^/]*:[^/]*@(?!sha\d+:)/, "")
    .replace(/[?#].*/s, "");

/** Controllers quote repository URLs and whole Helm command lines in their errors. */
export function cleanMessage(message: string | undefined | null): string | undefined {
  const text = message
    ?.slice(0, 8 * MESSAGE_LENGTH)
    .replace(/\b[a-z][a-z\d+.-]{0,20}:\/\/[^\s"`]+/gi, withoutCredentials)
    .replace(/--set(-[a-z]+)?[ =][^`\n]*/g, "--set …")
    .trim();
  if (!text) return undefined;
  return text.length > MESSAGE_LENGTH ? `${[...text].slice(0, MESSAGE_LENGTH).join("")}…` : text;
}
