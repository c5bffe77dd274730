import { SECOND } from "../shared/lib/time.ts";

/** In a log, where a line cannot be rewritten. */
const LINE_EVERY = 10 * SECOND;

/** Runs work that reports its progress, and shows that on standard error. */
export async function withProgress<T>(work: (show: (text: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  const rewrite = (text: string) => stderr.write(`\r\u001b[K${text}`);
  let shownAt = Date.now();
  function log(text: string) {
    if (Date.now() - shownAt < LINE_EVERY) return;
    shownAt = Date.now();
    console.error(text);
  }
  try {
    return await work(stderr.isTTY ? rewrite : log);
  } finally {
    if (stderr.isTTY) rewrite("");
  }
}
