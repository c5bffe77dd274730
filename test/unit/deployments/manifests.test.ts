import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { argocdManifest } from "../../../cli/manifests/argocd.ts";
import { fluxManifest } from "../../../cli/manifests/flux.ts";
import { rolloutsManifest } from "../../../cli/manifests/rollouts.ts";
import { resolveConfig } from "../../../shared/config/config.ts";

const MANIFESTS = { argocd: argocdManifest, rollouts: rolloutsManifest, flux: fluxManifest };
const configOf = (raw) => resolveConfig(raw, () => undefined);
const config = configOf({
  url: "https://status.acme.test/",
  webhooks: Object.keys(MANIFESTS).flatMap((type) =>
    ["eu", "us"].map((region) => ({ name: `${type}-${region}`, type, secret: "HIDDEN" })),
  ),
});

test.each(Object.entries(MANIFESTS))("the %s manifest posts to its webhook, and holds no secret", (type, print) => {
  expect(print(config, {})).toContain(`https://status.acme.test/hooks/${type}-eu\n`);

  const chosen = print(config, { webhook: `${type}-us`, namespace: "gitops" });
  expect(chosen).toContain(`/hooks/${type}-us\n`);
  expect(chosen).not.toContain("HIDDEN");
  for (const document of parseAllDocuments(chosen)) expect(document.toJS().metadata.namespace).toBe("gitops");

  expect(() => print(config, { webhook: "typo" })).toThrow(`The config has: ${type}-eu, ${type}-us.`);
});

test.each(Object.entries(MANIFESTS))("without a config, the %s manifest says what to add to one", (type, print) => {
  const [, snippet] = /^#\s+(webhooks: .*)$/m.exec(print(configOf({}), {}));
  expect(resolveConfig(parse(snippet), () => "set").webhooks).toEqual([{ name: type, type, secret: "set" }]);
});

test("Argo CD's triggers fire once for each operation, and never once for each revision", () => {
  const { data } = parse(argocdManifest(config, {}));
  const [{ triggers }] = parse(data.subscriptions);
  for (const trigger of triggers) {
    const keys = parse(data[`trigger.${trigger}`]).flatMap(({ oncePer }) => oncePer ?? []);
    expect(keys).toEqual(["app.status?.operationState?.startedAt"]);
  }
  expect(triggers).toHaveLength(2);
});
