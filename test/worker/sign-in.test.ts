import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ADMIN_TOKEN, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { cookieClient, startIdentityProvider } from "../support/identity-provider.ts";

let provider;
let lamp;
beforeAll(async () => {
  provider = await startIdentityProvider();
  lamp = await startFleetlamp({ config: { signIn: provider.settings } });
  provider.register(lamp.url);
});
afterAll(() => Promise.all([lamp?.close(), provider?.stop()]));

const asJson = (body) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
});

async function signedIn(account, at = lamp) {
  const browser = cookieClient();
  expect((await browser.signIn(at.url, account)).status).toBe(302);
  return browser;
}

test("a person signs in with PKCE, state and nonce, arrives where they were going, and has every role that matches", async () => {
  const browser = cookieClient();
  const start = await browser.send(`${lamp.url}/auth/login`);
  expect(Object.fromEntries(new URL(start.next).searchParams)).toMatchObject({
    response_type: "code",
    scope: "openid email groups",
    code_challenge_method: "S256",
    state: expect.stringMatching(/.{40}/),
    nonce: expect.stringMatching(/.{40}/),
  });

  const end = await browser.signIn(lamp.url, "ada", "/ops/incidents?q=a%20b#c");
  expect(end.next).toBe(`${lamp.url}/ops/incidents?q=a%20b#c`);
  expect(await browser.whoAt(lamp.url)).toEqual({ name: "ada@example.com", scopes: ["admin", "read"] });
  expect((await browser.signIn(lamp.url, "ben", "//elsewhere.test/")).next).toBe(`${lamp.url}/ops/`);
});

test("groups in the ID token count beside those from UserInfo", async () => {
  const browser = await provider.forging({ claims: { groups: ["support"] } }, () => signedIn("ben"));
  expect((await browser.whoAt(lamp.url)).scopes).toEqual(["incidents", "read"]);
});

test("two tabs can sign in at once", async () => {
  const browser = cookieClient();
  const callbacks = [await browser.authorize(lamp.url, "ada", "/a"), await browser.authorize(lamp.url, "ada", "/b")];
  expect([(await browser.send(callbacks[0])).next, (await browser.send(callbacks[1])).next]).toEqual([
    `${lamp.url}/a`,
    `${lamp.url}/b`,
  ]);
});

describe("a clear refusal and no session", () => {
  async function expectRefusal(attempt, status, words) {
    const before = (await lamp.get("/api/sessions?limit=100")).items;
    const browser = cookieClient();
    const answer = await attempt(browser);
    expect([answer.status, JSON.parse(answer.text).error]).toEqual([status, expect.stringContaining(words)]);
    expect(await browser.whoAt(lamp.url)).toBeUndefined();
    expect((await lamp.get("/api/sessions?limit=100")).items).toEqual(before);
  }

  test.each([
    ["an unverified address", "unverified", 403, "has not verified the address ceo@example.com"],
    ["a person with no role", "stranger", 403, "eve@elsewhere.test has no role"],
    ["a person whom the provider turns away", "nobody", 401, "access_denied"],
  ])("for %s", (_, account, status, words) =>
    expectRefusal((browser) => browser.signIn(lamp.url, account), status, words),
  );

  test.each([
    ["a wrong audience", { claims: { aud: "another-client" } }, "another audience"],
    ["an expired token", { claims: { exp: Math.floor(Date.now() / 1000) - 120 } }, "has expired"],
    ["a wrong issuer", { claims: { iss: "https://elsewhere.test" } }, "another issuer"],
    ["a wrong nonce", { claims: { nonce: "other" } }, "nonce"],
    ["a wrong signature", { withAnotherKey: true }, "signature"],
  ])("for %s", (_, change, words) =>
    expectRefusal((browser) => provider.forging(change, () => browser.signIn(lamp.url, "ada")), 401, words),
  );

  test("for a replayed code, with or without the cookies of its first use", async () => {
    const first = cookieClient();
    const callback = await first.authorize(lamp.url, "ada");
    const Cookie = first.cookiesFor(callback);
    await first.send(callback);
    await expectRefusal((browser) => browser.send(callback), 401, "already used");
    await expectRefusal((browser) => browser.send(callback, { headers: { Cookie } }), 401, "code was already used");
    expect((await first.send(callback)).status).toBe(401);
    expect((await first.whoAt(lamp.url)).name).toBe("ada@example.com");
  });

  test("for a code that another browser asked for", async () => {
    const callback = await cookieClient().authorize(lamp.url, "ada");
    await expectRefusal((browser) => browser.send(callback), 401, "another browser");
  });
});

test("the audit list and an incident's updates name the person, and the public sees no name", async () => {
  const browser = await signedIn("sam");
  const incident = { title: "By a person", body: "Looking.", impact: "minor" };
  const { id, updates } = JSON.parse((await browser.send(`${lamp.url}/api/incidents`, asJson(incident))).text);
  expect(updates[0].author).toBe("sam@support.test");
  expect((await lamp.get("/api/audit")).items).toContainEqual(
    expect.objectContaining({ actor: "sam@support.test", subject: incident.title }),
  );
  for (const path of ["/", `/incidents/${id}`, "/api/incidents", "/api/v2/incidents.json", "/feed.atom"]) {
    const { text } = await lamp.request("GET", path, { token: null });
    expect([path, text.includes(incident.title), text.includes("sam@")]).toEqual([path, true, false]);
  }
});

test("a new sign-in ends the one before it, also when the session's cookie does not come back from the provider", async () => {
  const browser = await signedIn("ada");
  const isLive = async (Cookie) =>
    (await cookieClient().send(`${lamp.url}/api/session`, { headers: { Cookie } })).status === 200;
  const asAda = browser.cookiesFor(lamp.url);
  await browser.send(`${lamp.url}/api/session`, asJson({ token: READ_TOKEN }));
  const asToken = browser.cookiesFor(lamp.url);
  expect([await isLive(asAda), await isLive(asToken)]).toEqual([false, true]);

  const callback = await browser.authorize(lamp.url, "ben");
  const Cookie = browser.cookiesFor(callback).replace(/fleetlamp_session=[^;]*/, "");
  await browser.send(callback, { headers: { Cookie } });
  expect([await isLive(asToken), (await browser.whoAt(lamp.url)).name]).toEqual([false, "ben@example.com"]);
});

test("an admin lists sessions and ends one", async () => {
  const [sam, ada] = [await signedIn("sam"), await signedIn("ada")];
  const list = async (query) => JSON.parse((await ada.send(`${lamp.url}/api/sessions?limit=1${query}`)).text);
  const first = await list("");
  const [session] = (await list(`&cursor=${first.page.nextCursor}`)).items;
  expect([first.items[0], session]).toMatchObject([
    { name: "ada@example.com", current: true },
    { name: "sam@support.test", kind: "person", scopes: ["incidents"], current: false },
  ]);
  const withId = { headers: { Cookie: `fleetlamp_session=${session.id}` } };
  expect((await cookieClient().send(`${lamp.url}/api/session`, withId)).status).toBe(401);

  const end = async (browser) =>
    (await browser.send(`${lamp.url}/api/sessions/${session.id}`, { method: "DELETE" })).status;
  expect([await end(sam), await end(ada), await end(ada)]).toEqual([403, 200, 404]);
  expect(await sam.whoAt(lamp.url)).toBeUndefined();
});

test("while the provider is down, tokens and open sessions work, and a new sign-in says why it cannot", async () => {
  const ada = await signedIn("ada");
  await provider.stop();
  onTestFinished(provider.start);
  const browser = cookieClient();
  const { status, text } = await browser.send(`${lamp.url}/auth/login`);
  expect([status, text]).toEqual([502, expect.stringContaining("could not be reached")]);
  await browser.send(`${lamp.url}/api/session`, asJson({ token: ADMIN_TOKEN }));
  expect([(await browser.whoAt(lamp.url)).name, (await ada.whoAt(lamp.url)).name]).toEqual([
    "admin",
    "ada@example.com",
  ]);
});

test("a changed role applies to open sessions, and a changed client ends them", async () => {
  const dataDir = await mkdtemp(join(tmpdir(), "fleetlamp-sign-in-"));
  let running;
  onTestFinished(() => running.close().then(() => rm(dataDir, { recursive: true })));
  const restart = async (change) => {
    await running?.close();
    running = await startFleetlamp({ dataDir, config: { signIn: { ...provider.settings, ...change } } });
    provider.register(running.url);
  };
  await restart();
  const [ada, ben] = [await signedIn("ada", running), await signedIn("ben", running)];

  await restart({ roles: [{ groups: "sre", scopes: "incidents" }], clientSecret: "mistyped" });
  expect([(await ada.whoAt(running.url)).scopes, await ben.whoAt(running.url)]).toEqual([["incidents"], undefined]);
  expect((await cookieClient().signIn(running.url, "ada")).text).toContain("signIn.clientSecret");

  await restart({ clientId: "another" });
  expect(await ada.whoAt(running.url)).toBeUndefined();
});
