import { Agent, type ClientRequestArgs } from "node:http";
import { Socket } from "node:net";

type Written = (error?: Error | null) => void;

/** A write that fails is no error here. If the connection is gone, reading finds that out. */
class PatientSocket extends Socket {
  override _write(chunk: unknown, encoding: BufferEncoding, written: Written): void {
    super._write(chunk, encoding, () => written());
  }

  override _writev(chunks: { chunk: unknown; encoding: BufferEncoding }[], written: Written): void {
    super._writev?.(chunks, () => written());
  }
}

/**
 * workerd refuses a request without reading its body, and hangs up. Node's own agent then fails on the next write and
 * throws the refusal away, so a 401 or a 413 would come out as a broken pipe.
 */
export class PatientAgent extends Agent {
  override createConnection({ host, port }: ClientRequestArgs): Socket {
    return new PatientSocket().connect({ host: host ?? undefined, port: Number(port), noDelay: true });
  }
}
