import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const SIGNING_SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;

/** Takes notifications on loopback. `answers[name]` is a status, or a function that answers for itself. */
export async function startReceiver() {
  const requests = [];
  const answers = {};
  const server = createServer(async (request, response) => {
    const [, name] = request.url.split("/");
    const body = await text(request);
    const answer = answers[name] ?? 200;
    requests.push({
      name,
      url: request.url,
      headers: request.headers,
      body,
      json: JSON.parse(body),
      ok: answer === 200,
    });
    if (typeof answer === "function") answer(response);
    else response.writeHead(answer).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const attempts = (name) => requests.filter((request) => request.name === name);
  return {
    answers,
    attempts,
    delivered: (name) => attempts(name).filter(({ ok }) => ok),
    /** An entry for `notify`. */
    entry: (name, type = "webhook", more = {}) => ({
      type,
      url: `http://127.0.0.1:${server.address().port}/${name}/secret-path`,
      ...(type === "webhook" && { secret: SIGNING_SECRET }),
      ...more,
    }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
