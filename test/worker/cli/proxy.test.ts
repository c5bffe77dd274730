import { once } from "node:events";
import { get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { ADMIN_TOKEN, clientOf } from "../../support/fleetlamp.ts";
import { startCommand } from "../../support/process.ts";
import { kubeconfigOf, scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();

test("behind a trusted proxy, each visitor has their own guesses, and https makes the cookie Secure", async () => {
  scratch.write("fleetlamp.yaml", "trustedProxies: [127.0.0.1]\n");
  const kubeconfig = scratch.write("kubeconfig", kubeconfigOf({ server: "https://unused.invalid" }, {}, "unused"));
  const options = { cwd: scratch.path, env: { FLEETLAMP_ADMIN_TOKEN: ADMIN_TOKEN } };
  const serve = await startCommand(["serve", "--kubeconfig", kubeconfig], options);
  onTestFinished(serve.kill);
  const lamp = clientOf(serve.url, null);
  const signIn = (token, headers) => lamp.request("POST", "/api/session", { body: { token }, headers });

  // The guesser also writes an address of their own in front of the one that the proxy appends.
  const statuses = new Set();
  for (let attempt = 0; attempt < 25; attempt++)
    statuses.add((await signIn("wrong", { "X-Forwarded-For": `192.0.2.${attempt}, 198.51.100.1` })).status);
  expect([...statuses]).toEqual([401, 429]);

  async function handshake(address, secret) {
    const headers = { Connection: "Upgrade", Upgrade: "websocket", "X-Forwarded-For": address };
    const request = get(`${serve.url}/agent`, { headers: { ...headers, Authorization: `Bearer ${secret}` } });
    const [answer] = await once(request, "response");
    return answer.resume().statusCode;
  }
  const refusals = new Set();
  for (let attempt = 0; attempt < 110; attempt++) refusals.add(await handshake("198.51.100.1", `wrong-${attempt}`));
  expect([...refusals, await handshake("198.51.100.2", "wrong")]).toEqual([401, 429, 401]);

  const cookieOver = async (protocol) =>
    (await signIn(ADMIN_TOKEN, { "X-Forwarded-For": "198.51.100.2", "X-Forwarded-Proto": protocol })).headers.get(
      "Set-Cookie",
    );
  expect(await cookieOver("https")).toContain("Secure");
  expect(await cookieOver("http")).not.toContain("Secure");
  const feed = await lamp.request("GET", "/feed.atom", { headers: { "X-Forwarded-Proto": "https" } });
  expect(feed.text).toContain(serve.url.replace("http:", "https:"));
});
