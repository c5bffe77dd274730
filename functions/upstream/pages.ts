import { type Turn, Turns } from "../turns.ts";
import { piecesOf } from "./body.ts";

/** A list needs a turn once it has passed this many bytes. */
const SMALL_LIST = 192 * 1024;

/** Each holds a parsed page and the text of the next, and all the Collectors of an isolate share its 128 MB. */
const largeLists = new Turns(2);

export interface RawAnswer {
  /** Undefined when it is over the limit. */
  text: string | undefined;
  headers: Headers;
}

/**
 * Reads the pages of one list. A list takes a turn only when it proves to be large, so small clusters and clusters that
 * hang neither wait for one nor hold one.
 */
export class PageReader {
  private turn: Turn | undefined;
  private total = 0;
  private isClosed = false;

  constructor(private readonly largestPage: number) {}

  /** After `must_wait`, await a turn and ask for the page again. That way no deadline runs during the wait. */
  async read(response: Response): Promise<RawAnswer | "must_wait"> {
    const { headers } = response;
    const decoder = new TextDecoder();
    let text = "";
    let size = 0;
    for await (const bytes of piecesOf(response)) {
      size += bytes.byteLength;
      if (size > this.largestPage) return { text: undefined, headers };
      if (this.total + size > SMALL_LIST && !this.isClosed) {
        this.turn ??= largeLists.tryTake();
        if (!this.turn) return "must_wait";
      }
      text += decoder.decode(bytes, { stream: true });
    }
    this.total += size;
    this.turn?.renew();
    return { text: text + decoder.decode(), headers };
  }

  async awaitTurn(): Promise<void> {
    this.turn = await largeLists.take();
    if (this.isClosed) this.turn.end();
  }

  close(): void {
    this.isClosed = true;
    this.turn?.end();
  }
}
