import http, { type IncomingMessage } from "node:http";
import https from "node:https";

export function sendRequest(url: URL, options: https.RequestOptions, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let answered = false;
    const request = (url.protocol === "http:" ? http : https).request(url, options, (response) => {
      answered = true;
      resolve(response);
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      // The server may close an idle socket just as it is reused.
      if (!answered && request.reusedSocket && error.code === "ECONNRESET") resolve(sendRequest(url, options, body));
      else reject(error);
    });
    if (body !== undefined) request.setHeader("Content-Length", Buffer.byteLength(body));
    request.end(body);
  });
}
