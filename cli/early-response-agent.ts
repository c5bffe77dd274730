import { Agent, type ClientRequestArgs } from "node:http";
import { connect, type Socket } from "node:net";

/**
 * An HTTP agent that can read a response which arrives before the request's body has been sent.
 *
 * workerd may answer 401 or 413 and close the connection without reading the body. Node's own agent then fails on its
 * next write and discards the response. This one ignores write errors. If there is no response, the read fails instead.
 */
export class EarlyResponseAgent extends Agent {
  override createConnection({ host, port }: ClientRequestArgs): Socket {
    const socket = connect({ host: host ?? undefined, port: Number(port), noDelay: true });
    const write = socket._write.bind(socket);
    socket._write = (chunk, encoding, done) => write(chunk, encoding, () => done());
    socket._writev = undefined;
    return socket;
  }
}
