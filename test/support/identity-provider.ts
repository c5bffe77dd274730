import { createSign, generateKeyPairSync } from "node:crypto";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";

const CLIENT = { clientId: "fleetlamp", clientSecret: "a secret/of+the:client-for-tests" };

const person = (email, groups = [], verified = true) => ({ email, email_verified: verified, groups });

const PEOPLE = {
  ada: person("ada@example.com", ["sre"]),
  ben: person("ben@example.com"),
  sam: person("sam@support.test", ["support"]),
  unverified: person("ceo@example.com", ["sre"], false),
  stranger: person("eve@elsewhere.test", ['<b>"guests"</b> &amp;']),
};

const ROLES = [
  { groups: ["sre"], scopes: ["admin"] },
  { groups: ["support"], scopes: ["incidents"] },
  { domains: ["example.com"], scopes: ["read"] },
];

const LOGIN_PAGE = `<!doctype html><link rel="icon" href="data:,"><h1>Provider</h1>
  <form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

/**
 * `oidc-provider` on loopback. It is called `localhost`, so that to a browser it is another site than 127.0.0.1.
 * Addresses and groups come only from UserInfo. Call `register` with each Fleetlamp's URL before signing in there.
 */
export async function startIdentityProvider() {
  const key = newKey();
  const callbacks = [];
  let handle;
  let provider;
  let forgery;
  const server = await listenOnLoopback((request, response) =>
    request.url.startsWith("/interaction/") ? interact(request, response) : handle(request, response),
  );
  const issuer = server.url.replace("127.0.0.1", "localhost");

  async function interact(request, response) {
    if (request.method === "GET") return response.writeHead(200, { "Content-Type": "text/html" }).end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get("account");
    if (!PEOPLE[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope("openid email groups");
    const consent = { grantId: await grant.save() };
    return provider.interactionFinished(request, response, { login: { accountId }, consent });
  }

  function forged(idToken) {
    const [header, payload] = idToken.split(".");
    const claims = { ...JSON.parse(Buffer.from(payload, "base64url").toString()), ...forgery.claims };
    const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
    const signer = createSign("RSA-SHA256").update(signed);
    return `${signed}.${signer.sign(forgery.withAnotherKey ? newKey() : key, "base64url")}`;
  }

  function register(...urls) {
    callbacks.push(...urls.map((url) => `${url}/auth/callback`));
    provider = new Provider(issuer, {
      clients: [{ client_id: CLIENT.clientId, client_secret: CLIENT.clientSecret, redirect_uris: callbacks }],
      jwks: { keys: [key.export({ format: "jwk" })] },
      cookies: { keys: ["for-tests"] },
      claims: { email: ["email", "email_verified"], groups: ["groups"] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId, ...PEOPLE[accountId] }) }),
    });
    provider.use(async (context, next) => {
      await next();
      if (forgery && context.body?.id_token) context.body.id_token = forged(context.body.id_token);
    });
    handle = provider.callback();
  }

  return {
    ...server,
    register,
    settings: { issuer, ...CLIENT, roles: ROLES },
    /** Has the ID tokens that are issued during `run` changed, as in `{ claims: { aud: "other" } }`. */
    forging(change, run) {
      forgery = change;
      return run().finally(() => {
        forgery = undefined;
      });
    },
  };
}

/** As much of a browser as signing in needs: cookies by host name, and redirects. */
export function cookieClient() {
  const jars = new Map();
  const jarOf = (url) => {
    const { hostname } = new URL(url);
    return jars.get(hostname) ?? jars.set(hostname, new Map()).get(hostname);
  };
  const cookiesFor = (url) => [...jarOf(url)].map((cookie) => cookie.join("=")).join("; ");

  async function send(url, { headers, ...options } = {}) {
    const response = await fetch(url, {
      ...options,
      redirect: "manual",
      headers: { Cookie: cookiesFor(url), "Sec-Fetch-Site": "same-origin", ...headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) jarOf(url).set(name, value);
      else jarOf(url).delete(name);
    }
    const location = response.headers.get("Location");
    const { status, headers: answered } = response;
    return { status, headers: answered, text: await response.text(), next: location && new URL(location, url).href };
  }

  /** Goes through the provider, and returns the callback URL that it sends the browser to. */
  async function authorize(lampUrl, account, next) {
    jars.delete("localhost");
    let url = `${lampUrl}/auth/login?${new URLSearchParams(next && { next })}`;
    while (!url.includes("/auth/callback?")) {
      const form = url.includes("/interaction/") && { method: "POST", body: new URLSearchParams({ account }) };
      const answer = await send(url, form || {});
      if (!answer.next) throw new Error(`${url} answered ${answer.status}: ${answer.text}`);
      url = answer.next;
    }
    return url;
  }

  return {
    send,
    cookiesFor,
    authorize,
    signIn: async (...args) => send(await authorize(...args)),
    /** The session's name and scopes, or undefined. */
    async whoAt(lampUrl) {
      const { status, text } = await send(`${lampUrl}/api/session`);
      return status === 200 ? JSON.parse(text) : undefined;
    },
  };
}
