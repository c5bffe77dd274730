import { describe, expect, test } from "vitest";
import { resolveFile } from "../../../cli/config-file.ts";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { parseYaml } from "../../../cli/yaml-file.ts";
import { withUpdate } from "../../../shared/incidents/edits.ts";
import { en } from "../../../shared/languages/catalogues/en.ts";
import { LANGUAGE_CODES } from "../../../shared/languages/languages.ts";
import { argumentNames, messageFault } from "../../../shared/languages/message.ts";
import { CATALOGUES, translatorFor } from "../../../shared/languages/translator.ts";
import { HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { disclose } from "../../../shared/public/disclosure.ts";
import { automaticParts, incidentIn } from "../../../shared/public/translation.ts";
import { renderHistory, renderHome, renderIncident } from "../../../shared/public/views/documents.tsx";
import { Fleet, target } from "../../support/fleet.ts";
import { component, incident, NOW, publicView } from "../../support/public-view.ts";

const configOf = (yaml) => resolveFile(parseYaml(yaml, "fleetlamp.yaml"), () => undefined);

test.each(LANGUAGE_CODES)("every message in %s is valid, and leaves out no argument", (language) => {
  // A language without plurals needs no count to choose a form by.
  const shown = (message) => argumentNames(message).filter((name) => name !== "count" || /#|{count}/.test(message));
  for (const [key, original] of Object.entries(en)) {
    const message = CATALOGUES[language][key];
    expect(messageFault(message, original), key).toBeUndefined();
    expect(shown(message).sort(), key).toEqual(shown(original).sort());
  }
});

test.each([
  ["en", ["0 systems", "1 system", "1,200 systems"]],
  ["de", ["0 Systeme", "1 System", "1.200 Systeme"]],
  ["fr", ["0 système", "1 système", "1\u202f200 systèmes"]],
])("plurals and numbers follow the rules of %s", (language, words) => {
  expect([0, 1, 1200].map((count) => translatorFor(language)("component.count", { count }))).toEqual(words);
});

describe("a page", () => {
  const past = incident("1", { title: "Slow <b>search</b>", resolvedAt: iso(NOW + HOUR + 5 * MINUTE) });
  const viewIn = (language, search) => ({
    ...publicView({
      page: { languages: ["en", "de", "ja"] },
      components: [component("Web", { status: "major_outage" }), component("API", { status: "major_outage" })],
      incidents: [past],
    }),
    t: translatorFor(language),
    search,
  });

  test.each([
    ["de", ["Web und API sind ausgefallen", "99,97\u00a0% verfügbar", "Behoben nach 2 Std. 5 Min.", "10. März"]],
    ["ja", ["Web、APIが停止しています", "稼働率 99.97%", "2時間 5分で解決", "3月10日"]],
  ])("in %s has its lists, figures and dates, and a person's title as written", (language, parts) => {
    const { body } = renderHome(viewIn(language));
    for (const part of [...parts, "Slow &lt;b>search"]) expect(body).toContain(part);
  });

  const linksOf = ({ body }) => [...body.matchAll(/<a [^>]*href="([/?][^"]*)"/g)].map(([, href]) => href);

  test("keeps a chosen language in every link but the operators'", () => {
    const view = viewIn("de", "?lang=de");
    const pages = [renderHome(view), renderIncident(view, past), renderHistory(view, { show: "incidents", page: 1 })];
    const links = pages.flatMap(linksOf);
    expect(links).toContain("/?lang=de#subscribe");
    expect(new Set(links.filter((href) => !href.includes("lang=de")))).toEqual(
      new Set(["/ops/", "?lang=en", "?lang=ja"]),
    );
  });

  test("leaves the language to the browser until one is chosen, but for the feeds", () => {
    expect(linksOf(renderHome(viewIn("de")))).toEqual(expect.arrayContaining(["/history", "/feed.atom?lang=de"]));
  });

  test("switches language on the same page, without the reader's zone", () => {
    const page = renderHistory(viewIn("de", "?show=maintenance&zone=UTC&lang=de"), { show: "maintenance", page: 1 });
    expect(linksOf(page)).toContain("?show=maintenance&amp;lang=ja");
  });
});

describe("an automatic incident", () => {
  const states = (web, api) => [makeDeployment("web", { available: web }), makeDeployment("api", { available: api })];
  const components = ["Web", "Vault"].map((name, index) => ({ name, targets: [target(["web", "api"][index])] }));
  const fleet = new Fleet({ components }).see(states(0, 3)).wait(MINUTE).see(states(0, 0));
  const [outage] = fleet.incidents.values();
  const known = (isVaultPublic) =>
    new Map(Object.entries({ web: { name: "Web_*", public: true }, vault: { name: "Vault", public: isVaultPublic } }));
  const wordsIn = (language, stored, components) => {
    const parts = automaticParts(stored, components);
    const { title, updates } = incidentIn(translatorFor(language), disclose(stored, components), parts);
    return [title, ...updates.map(({ body }) => body)];
  };

  test("is translated, but for what a person added", () => {
    const updated = withUpdate(outage, { status: "identified", body: "A bad deploy." }, fleet.now + MINUTE);
    expect(wordsIn("de", updated, known(true))).toEqual([
      "Schwerer Ausfall: Web_* und Vault",
      "A bad deploy.",
      "Ebenfalls betroffen: Vault.",
      "Die Überwachung hat ein Problem festgestellt. Betroffen: Web\\_\\*.",
    ]);
  });

  test("carries neither the name nor the id of a private component", () => {
    expect(JSON.stringify(automaticParts(outage, known(false)))).not.toMatch(/vault/i);
    expect(wordsIn("es", outage, known(false))).toContain("El problema también afecta a un servicio interno.");
  });
});

describe("the config", () => {
  const withMessage = (line) => `languages: [en, de]\ntranslations:\n  de:\n    ${line}\n`;

  test("rewords one message in one language, with an apostrophe as it is typed", () => {
    const { translations } = configOf(withMessage("automatic.opened: Gibt's bei '{names}' <b>Ärger</b>?"));
    expect(translatorFor("de", translations)("automatic.opened", { names: "Web" })).toBe(
      "Gibt's bei 'Web' <b>Ärger</b>?",
    );
    expect(translatorFor("de", translations)("home.systems")).toBe("Systeme");
    expect(translatorFor("en", translations)).toBe(translatorFor("en"));
  });

  test.each([
    ["automatic.opened: Bei {name}", "uses {name}, which this message is not given. Use only {names}."],
    ["home.systems: Die {count}", "uses {count}, which this message is not given. Remove it."],
    ["automatic.opened: Bei {names", "Write it like the English text: Monitoring found a problem with {names}."],
    ["automatic.opened: Bei {names, date}", "cannot format {names} in that way. Write just {names}."],
    ['component.count: "{count, plural, one {#}}"', "has no form for other numbers."],
    ["home.sytems: Dienste", 'is not a message. Did you mean "home.systems"?'],
    ["Past incidents: Früher", 'is not a message. Did you mean "home.pastIncidents"?'],
    ["greeting: Hallo", 'Run "fleetlamp messages" to list the keys.'],
    ["home: { systems: Dienste }", "Write the whole key on one line"],
    ["automatic.opened: {names}", 'put quotes around text that starts with "{"'],
  ])("refuses %s, with its line and the remedy", (line, remedy) => {
    expect(() => configOf(withMessage(line))).toThrow(/^fleetlamp\.yaml:4:\d+ {2}translations\.de/);
    expect(() => configOf(withMessage(line))).toThrow(remedy);
  });

  test.each([
    ["languages: [en, de, en]", 'names "en" twice'],
    ["languages: []", "is empty"],
    ["languages: [it]", "is not a language that Fleetlamp has. Use one of: en, de, fr, es, pt, ja, zh."],
    ["languages: en, de", "must be a list, like [en, de]."],
    ["translations: { de: { home.systems: Dienste } }", "Add de to languages"],
  ])("refuses %s", (yaml, message) => expect(() => configOf(yaml)).toThrow(message));

  test("reads a language with a region, or in capitals, as that language", () => {
    expect(configOf("languages: [EN, pt-BR, zh_CN]").languages).toEqual(["en", "pt", "zh"]);
  });
});
