import { createSign, generateKeyPairSync, randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { SECOND } from "../../shared/lib/time.ts";
import { listenOnLoopback, sendJson } from "./loopback.ts";

/** Each has the address GROUP@example.com. */
const ACCOUNTS = {
  sre: "sees the whole fleet, and runs incidents",
  support: "runs incidents, and sees no cluster",
  guest: "has no role, and is refused",
};

function chooser(query: URLSearchParams): string {
  const links = Object.entries(ACCOUNTS).map(
    ([group, role]) => `<li><a href="?${query}&account=${group}">${group}@example.com</a> ${role}.</li>`,
  );
  return `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><link rel="icon" href="data:,">
    <title>Simulated identity provider</title>
    <body style="font: 1rem/2 system-ui; max-width: 32rem; margin: 15vh auto; padding: 1rem">
    <h1>Choose an account</h1><p>This page stands in for your company's identity provider.</p><ul>${links.join("")}</ul>`;
}

/** As much of OpenID Connect as the demo needs. It asks for no password and checks no client. */
export async function startDemoIdentityProvider() {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const claimsByCode = new Map<string | null, object>();

  function idToken(claims: object): string {
    const iat = Math.floor(Date.now() / SECOND);
    const parts = [{ alg: "ES256" }, { ...claims, iss: server.url, iat, exp: iat + 60 }];
    const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    const signer = createSign("sha256").update(signed);
    return `${signed}.${signer.sign({ key: privateKey, dsaEncoding: "ieee-p1363" }, "base64url")}`;
  }

  const server = await listenOnLoopback(async (request, response) => {
    const [path, search] = (request.url ?? "").split("?");
    const query = new URLSearchParams(search);
    const account = query.get("account");
    const callback = query.get("redirect_uri") ?? "";
    if (path === "/authorize" && account && URL.canParse(callback)) {
      const code = randomUUID();
      const person = { sub: account, email: `${account}@example.com`, email_verified: true, groups: [account] };
      claimsByCode.set(code, { ...person, aud: query.get("client_id"), nonce: query.get("nonce") });
      const answer = new URLSearchParams({ code, state: query.get("state") ?? "" });
      response.writeHead(302, { Location: new URL(`?${answer}`, callback).href }).end();
    } else if (path === "/authorize") {
      response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(chooser(query));
    } else if (path === "/token") {
      const code = new URLSearchParams(await text(request).catch(() => "")).get("code");
      const claims = claimsByCode.get(code);
      claimsByCode.delete(code);
      if (claims) sendJson(response, 200, { token_type: "Bearer", access_token: code, id_token: idToken(claims) });
      else sendJson(response, 400, { error: "invalid_grant" });
    } else if (path === "/keys") {
      sendJson(response, 200, { keys: [publicKey.export({ format: "jwk" })] });
    } else {
      sendJson(response, 200, {
        issuer: server.url,
        authorization_endpoint: `${server.url}/authorize`,
        token_endpoint: `${server.url}/token`,
        jwks_uri: `${server.url}/keys`,
        id_token_signing_alg_values_supported: ["ES256"],
      });
    }
  });

  const roles = [
    { groups: ["sre"], scopes: ["read", "incidents"] },
    { groups: ["support"], scopes: ["incidents"] },
  ];
  return { ...server, config: { issuer: server.url, clientId: "fleetlamp-demo", roles } };
}
