import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { json, text } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { sendJson } from "../../cli/demo/loopback.ts";
import { contextConnection } from "../../cli/kube/connection.ts";
import { loadKubeconfig } from "../../cli/kube/kubeconfig.ts";
import { findProgram, run } from "../support/programs.ts";
import { kubeconfigOf, scratchFolder } from "../support/scratch.ts";

// kubectl and Fleetlamp use the same kubeconfig against a server that says how it was reached, and must agree.

const scratch = scratchFolder();
afterEach(() => vi.unstubAllEnvs());

const read = (name) => readFileSync(join(scratch.path, name), "utf8");
const base64 = (name) => btoa(read(name));

async function certify(name, issuer?, extension = "basicConstraints=critical,CA:TRUE") {
  const file = (ending, of = name) => join(scratch.path, `${of}.${ending}`);
  await run("openssl", [
    ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1"],
    ...["-subj", `/CN=${name}`, "-keyout", file("key"), "-out", file("crt"), "-addext", extension],
    ...(issuer ? ["-CA", file("crt", issuer), "-CAkey", file("key", issuer)] : []),
  ]);
}
await certify("root");
await certify("other");
await certify("middle", "root");
await certify("server", "middle", "subjectAltName=IP:127.0.0.1,IP:0.0.0.0,IP:192.0.2.1,DNS:api.test");
await certify("ana", "root", "extendedKeyUsage=clientAuth");
const identity = { key: read("server.key"), cert: read("server.crt") + read("middle.crt") };

const sockets = new Set();
async function listen(server) {
  await once(server.on("connection", (socket) => sockets.add(socket)).listen(0, "127.0.0.1"), "listening");
  afterAll(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

const jwt = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.c2ln`;
const [EXPIRED, CURRENT, RENEWED] = [1, 4e9, 4e9 + 1].map(jwt);

/** How a proxy was asked, by the port from which it reaches the server. */
const proxied = new Map();
const port = await listen(
  https.createServer({ ...identity, requestCert: true, rejectUnauthorized: false }, async (request, response) => {
    const { url, headersDistinct: headers, socket } = request;
    if (url.includes("openid-configuration")) return sendJson(response, 200, { token_endpoint: `${server}/token` });
    if (url === "/token") {
      const isKnown = new URLSearchParams(await text(request)).get("refresh_token") === "known";
      return sendJson(response, isKnown ? 200 : 400, isKnown ? { access_token: "a", id_token: RENEWED } : {});
    }
    const credentials = Object.entries(headers).filter(([name]) => /^(authorization|impersonate-)/.test(name));
    sendJson(response, 200, {
      ...Object.fromEntries(
        credentials.map(([name, values]) => [name, Buffer.from(values.join(), "latin1").toString()]),
      ),
      client: socket.getPeerCertificate().subject?.CN,
      name: socket.servername || undefined,
      gzip: String(headers["accept-encoding"]).includes("gzip"),
      proxy: proxied.get(socket.remotePort),
    });
  }),
);
const server = `https://127.0.0.1:${port}`;

/** Whatever a proxy is asked for, it connects to the server above. */
function joinToServer(socket, asked, reply) {
  const upstream = net.connect(port, "127.0.0.1", () => {
    proxied.set(upstream.localPort, asked);
    socket.write(reply);
    pipeline(socket, upstream, socket, () => {});
  });
}

const connecting = (proxy) =>
  proxy.on("connect", ({ url, headers }, socket) => {
    const login = atob(headers["proxy-authorization"]?.slice(6) ?? "");
    if (login.startsWith("wrong")) socket.end("HTTP/1.1 407 No\r\n\r\n");
    else joinToServer(socket, `${login} ${url}`.trim(), "HTTP/1.1 200 OK\r\n\r\n");
  });
const httpProxy = `127.0.0.1:${await listen(connecting(http.createServer()))}`;
const httpsProxy = `127.0.0.1:${await listen(connecting(https.createServer(identity)))}`;
const socksProxy = `127.0.0.1:${await listen(
  net.createServer(async (socket) => {
    const next = async (reply) => (await once(socket, "data", void (reply && socket.write(Buffer.from(reply)))))[0];
    const hasLogin = (await next(undefined)).subarray(2).includes(2);
    const login = hasLogin ? String(await next([5, 2])).match(/\w+/g) : [];
    const request = await next(hasLogin ? [1, 0] : [5, 0]);
    const host = request[3] === 1 ? request.subarray(4, 8).join(".") : request.subarray(5, -2);
    joinToServer(socket, ["socks", ...login, host].join(" "), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  }),
)}`;

scratch.write("token", "from-file\n");
scratch.write(
  "plugin",
  `#!/bin/sh\nprintf '%s' "$KUBERNETES_EXEC_INFO" > "$0.info"\nprintf '%s' "$1" | sed "s/WORD/$WORD/"\n`,
  0o700,
);
const V1 = "client.authentication.k8s.io/v1";
const plugin = (status, { apiVersion = V1, answersAs = apiVersion, ...settings } = {}) => ({
  exec: {
    apiVersion,
    command: "./plugin",
    args: [JSON.stringify({ apiVersion: answersAs, kind: "ExecCredential", status })],
    interactiveMode: "Never",
    ...settings,
  },
});
const oidc = (config) => ({
  "auth-provider": {
    name: "oidc",
    config: {
      "idp-issuer-url": server,
      "idp-certificate-authority-data": base64("root.crt"),
      "client-id": JSON.stringify(config),
      ...config,
    },
  },
});
const CERTIFICATE = { "client-certificate": "ana.crt", "client-key": "ana.key" };
const NO_CA = { "certificate-authority": undefined };
const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** What the server saw of each client, or its error. */
async function ask({ cluster = {}, user = { token: "t" }, env = {} }) {
  for (const name of ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const write = () =>
    scratch.write("kubeconfig", kubeconfigOf({ server, "certificate-authority": "root.crt", ...cluster }, user));
  const flags = [`--kubeconfig=${write()}`, `--cache-dir=${scratch.path}/cache`, "get", "--raw=/version"];
  const asking = promisify(execFile)(findProgram("kubectl"), flags);
  asking.child.stdin.end();
  const kubectl = await asking.then(({ stdout }) => JSON.parse(stdout)).catch((error) => error);
  const kubectlInfo = user.exec?.provideClusterInfo && JSON.parse(read("plugin.info"));

  // kubectl writes renewed tokens into the file, so it is written again.
  const ours = await loadKubeconfig(write())
    .then((kubeconfig) => contextConnection(kubeconfig, "test"))
    .then(({ get }) => get("/version", { "accept-encoding": "gzip" }, AbortSignal.timeout(60_000)))
    .then(json)
    .catch((error) => error);
  return { kubectl, ours, kubectlInfo };
}

/** Unlike 127.0.0.1 this address may be proxied, and without a proxy it is still this machine. */
const anyAddress = { server: `https://0.0.0.0:${port}` };

test.each([
  ["certificate-authority-data", { cluster: { ...NO_CA, "certificate-authority-data": base64("root.crt") } }, {}],
  ["a CA that is no root", { cluster: { "certificate-authority": "middle.crt" } }, {}],
  ["the system's CAs", { cluster: NO_CA, env: { SSL_CERT_FILE: join(scratch.path, "root.crt") } }, {}],
  ["insecure-skip-tls-verify", { cluster: { ...NO_CA, "insecure-skip-tls-verify": true } }, {}],
  ["tls-server-name", { cluster: { "tls-server-name": "api.test" } }, { name: "api.test" }],
  ["an address as tls-server-name", { cluster: { "tls-server-name": "192.0.2.1" } }, {}],
  ["disable-compression", { cluster: { "disable-compression": true } }, { gzip: false }],
  ["proxy-url", { cluster: { "proxy-url": `http://me:p%40ss@${httpProxy}` } }, { proxy: `me:p@ss 127.0.0.1:${port}` }],
  ["an https proxy-url", { cluster: { "proxy-url": `https://${httpsProxy}` } }, { proxy: `127.0.0.1:${port}` }],
  ["socks5 to an address", { cluster: { "proxy-url": `socks5://${socksProxy}` } }, { proxy: "socks 127.0.0.1" }],
  [
    "socks5 with a login, to a name",
    { cluster: { server: "https://api.test", "proxy-url": `socks5://me:pass@${socksProxy}` } },
    { proxy: "socks me pass api.test", name: "api.test" },
  ],
  ["HTTPS_PROXY", { cluster: anyAddress, env: { HTTPS_PROXY: httpProxy } }, { proxy: `0.0.0.0:${port}` }],
  ["HTTPS_PROXY and loopback", { env: { HTTPS_PROXY: httpProxy } }, { proxy: undefined }],
  [
    "NO_PROXY",
    { cluster: anyAddress, env: { https_proxy: httpProxy, no_proxy: "a.test, 0.0.0.0/8" } },
    { proxy: undefined },
  ],
  [
    "NO_PROXY for another port",
    { cluster: anyAddress, env: { HTTPS_PROXY: httpProxy, NO_PROXY: "0.0.0.0:1" } },
    { proxy: `0.0.0.0:${port}` },
  ],
  [
    "proxy-url beside the environment",
    {
      cluster: { ...anyAddress, "proxy-url": `socks5://${socksProxy}` },
      env: { HTTPS_PROXY: httpProxy, NO_PROXY: "*" },
    },
    { proxy: "socks 0.0.0.0" },
  ],
  ["tokenFile", { user: { tokenFile: "token" } }, bearer("from-file")],
  ["tokenFile beside token", { user: { token: "t", tokenFile: "token" } }, bearer("from-file")],
  ["a missing tokenFile beside token", { user: { token: "t", tokenFile: "absent" } }, bearer("t")],
  [
    "username and password",
    { user: { username: "ana", password: "a:b" } },
    { authorization: `Basic ${btoa("ana:a:b")}` },
  ],
  ["a certificate and a token", { user: { ...CERTIFICATE, token: "t" } }, { client: "ana", ...bearer("t") }],
  [
    "client-certificate-data",
    { user: { "client-certificate-data": base64("ana.crt"), "client-key-data": base64("ana.key") } },
    { client: "ana" },
  ],
  [
    "impersonation",
    {
      user: {
        token: "t",
        as: "東京",
        "as-uid": "7",
        "as-groups": ["a", "b"],
        "as-user-extra": { "a.test/k": ["1", "2"] },
      },
    },
    {
      "impersonate-user": "東京",
      "impersonate-uid": "7",
      "impersonate-group": "a,b",
      "impersonate-extra-a.test%2fk": "1,2",
    },
  ],
  ["a plugin with env", { user: plugin({ token: "WORD" }, { env: [{ name: "WORD", value: "w" }] }) }, bearer("w")],
  [
    "a v1beta1 plugin",
    { user: plugin({ token: "p" }, { apiVersion: `${V1}beta1`, interactiveMode: undefined }) },
    bearer("p"),
  ],
  ["interactiveMode: IfAvailable", { user: plugin({ token: "p" }, { interactiveMode: "IfAvailable" }) }, bearer("p")],
  [
    "a plugin's certificate",
    { user: plugin({ clientCertificateData: read("ana.crt"), clientKeyData: read("ana.key") }) },
    { client: "ana" },
  ],
  ["a plugin beside a token", { user: { token: "t", ...plugin({ token: "p" }) } }, bearer("t")],
  [
    "a plugin beside a certificate",
    { user: { ...CERTIFICATE, ...plugin({ token: "p" }) } },
    { client: "ana", authorization: undefined },
  ],
  ["oidc", { user: oidc({ "id-token": CURRENT }) }, bearer(CURRENT)],
  ["oidc that has expired", { user: oidc({ "id-token": EXPIRED, "refresh-token": "known" }) }, bearer(RENEWED)],
])("%s works as in kubectl", async (_, settings, expected) => {
  const { kubectl, ours } = await ask(settings);
  expect(ours).toEqual(kubectl);
  expect(ours).toEqual({ ...ours, gzip: true, ...expected });
});

test("a plugin is told of the cluster what kubectl tells it", async () => {
  const cluster = {
    "tls-server-name": "api.test",
    "proxy-url": `http://${httpProxy}`,
    "disable-compression": true,
    extensions: [{ name: "client.authentication.k8s.io/exec", extension: { audience: "eu" } }],
  };
  const { kubectlInfo } = await ask({ cluster, user: plugin({ token: "p" }, { provideClusterInfo: true }) });
  expect(kubectlInfo.spec.cluster.config).toEqual({ audience: "eu" });
  expect(JSON.parse(read("plugin.info"))).toEqual(kubectlInfo);
});

test.each([
  [{ cluster: { "certificate-authority": "other.crt" } }, "issuer certificate"],
  [{ cluster: { "certificate-authority": "absent.crt" } }, "absent.crt cannot be read"],
  [{ cluster: { ...NO_CA, "certificate-authority-data": btoa("no") } }, "certificate-authority-data is not PEM"],
  [{ cluster: { "tls-server-name": "wrong.test" } }, "wrong.test"],
  [{ cluster: { server: "https://192.0.2.2", "proxy-url": `socks5://${socksProxy}` } }, "192.0.2.2 is not in the cert"],
  [{ cluster: { "proxy-url": `ftp://${httpProxy}` } }, "proxy-url"],
  [{ cluster: { "proxy-url": `http://wrong:pass@${httpProxy}` } }, "it answered 407"],
  [{ user: { tokenFile: "absent" } }, "tokenFile"],
  [{ user: { "client-certificate": "ana.crt" } }, "no client-key"],
  [{ user: { ...CERTIFICATE, "client-key": "other.key" } }, "certificate and key cannot be used"],
  [{ user: { token: "t", "as-groups": ["a"] } }, "as-groups"],
  [{ user: { "auth-provider": { name: "gcp" } } }, "gke-gcloud-auth-plugin"],
  [{ user: oidc({ "id-token": EXPIRED, "refresh-token": "revoked" }) }, "did not renew"],
  [{ user: plugin({ token: "p" }, { interactiveMode: "Always" }) }, "interactiveMode"],
  [{ user: plugin({ token: "p" }, { answersAs: `${V1}beta1` }) }, "apiVersion"],
  [{ user: plugin({}) }, "neither a token nor"],
])("what kubectl refuses is refused by name: %#", async (settings, cause) => {
  const { kubectl, ours } = await ask(settings);
  expect(kubectl).toMatchObject({ code: 1 });
  expect(ours.message).toContain(cause);
});
