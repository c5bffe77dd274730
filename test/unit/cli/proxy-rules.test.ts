import { expect, test } from "vitest";
import { proxyFromEnvironment } from "../../../cli/kube/proxy.ts";

const proxyFor = (url, env) => proxyFromEnvironment(new URL(url), env)?.href;

test.each([
  ["https://api.corp.test", "", true],
  ["https://api.corp.test", "*", false],
  ["https://api.corp.test", "other.test, CORP.test", false],
  ["https://corp.test", "corp.test", false],
  ["https://notcorp.test", "corp.test", true],
  ["https://corp.test", ".corp.test", true],
  ["https://corp.test", "*.corp.test", true],
  ["https://api.corp.test", "*.corp.test", false],
  ["https://api.corp.test", "corp.test:443", false],
  ["https://api.corp.test:6443", "corp.test:443", true],
  ["https://10.1.2.3:6443", "10.0.0.0/8", false],
  ["https://11.1.2.3", "10.0.0.0/8,,10.0.0.0/99,11.0.0.0/x,.3", true],
  ["https://10.1.2.3:6443", "10.1.2.3:6443", false],
  ["https://[fd00::1]:6443", "fd00::/8", false],
  ["https://[fd00::1]:6443", "[fd00::1]:6443", false],
  ["https://localhost", "", false],
  ["https://127.0.0.2", "", false],
])("%s with NO_PROXY=%s is proxied: %s", (url, NO_PROXY, isProxied) =>
  expect(proxyFor(url, { HTTPS_PROXY: "proxy.test:3128", NO_PROXY })).toBe(
    isProxied ? "http://proxy.test:3128/" : undefined,
  ),
);

test("each scheme has its own variable, and capitals win", () => {
  const env = { https_proxy: "http://lower.test", HTTPS_PROXY: "http://upper.test", http_proxy: "http://plain.test" };
  expect([proxyFor("https://a.test", env), proxyFor("http://a.test", env)]).toEqual([
    "http://upper.test/",
    "http://plain.test/",
  ]);
});

test("a proxy that cannot be used is refused by name, without its password", () =>
  expect(() => proxyFor("https://a.test", { HTTPS_PROXY: "ftp://me:hunter2@proxy.test" })).toThrow(
    /^HTTPS_PROXY must be an http, https or socks5 URL\.$/,
  ));
