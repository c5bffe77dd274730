/** A body as text, or undefined once it passes `most` bytes. An upstream's answer may be endless. */
export async function textWithin({ body }: Response, most: number): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const bytes of body ?? []) {
    size += bytes.byteLength;
    if (size > most) return undefined;
    text += decoder.decode(bytes, { stream: true });
  }
  return text + decoder.decode();
}
