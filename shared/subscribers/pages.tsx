import type { ComponentChildren } from "preact";
import { LANGUAGES } from "../languages/languages.ts";
import { groupBy } from "../lib/collections.ts";
import { componentNames, linkFrom, type PublicView } from "../public/report.ts";
import { Hero } from "../public/views/banner.tsx";
import { renderStatic } from "../public/views/documents.tsx";
import type { Tone } from "../public/views/parts/tone.ts";
import { PageLink, useView } from "../public/views/view.tsx";
import { SUBSCRIPTION_PATHS, subscriptionLink } from "./links.ts";
import type { Preferences } from "./model.ts";

/** Why a form was not accepted. Each has a message in the catalogue. */
export type FormFault = "badAddress" | "badComponent" | "tooMany";

function Form({ action, fault, children }: { action: string; fault?: FormFault; children: ComponentChildren }) {
  const view = useView();
  return (
    <form class="card padded subscription" method="post" action={linkFrom(view, action)}>
      {fault && (
        <p class="bad fault" role="alert">
          {view.t(`subscription.${fault}`)}
        </p>
      )}
      {children}
    </form>
  );
}

const Submit = ({ label }: { label: string }) => (
  <button class="button primary" type="submit">
    {label}
  </button>
);

function ComponentChoice({ chosen }: { chosen: string[] }) {
  const { report, t } = useView();
  if (report.components.length === 0) return null;
  return (
    <fieldset>
      <legend>{t("subscription.components")}</legend>
      <p class="quiet">{t("subscription.components.hint")}</p>
      {[...groupBy(report.components, ({ group }) => group)].map(([group, components]) => (
        <fieldset key={group} class="choices">
          {group && <legend>{group}</legend>}
          {components.map(({ id, name }) => (
            <label key={id}>
              <input type="checkbox" name="components" value={id} checked={chosen.includes(id)} />
              {name}
            </label>
          ))}
        </fieldset>
      ))}
    </fieldset>
  );
}

function titled(view: PublicView, title: string, text: string, content: ComponentChildren) {
  return renderStatic(
    view,
    title,
    <div class="subscription-page">
      <h1>{title}</h1>
      <p>{text}</p>
      {content}
    </div>,
  );
}

function outcome(view: PublicView, tone: Tone, title: string, text: string, link?: { href: string; label: string }) {
  return renderStatic(
    view,
    title,
    <Hero tone={tone} title={title}>
      <p>{text}</p>
      {link && <PageLink href={link.href}>{link.label}</PageLink>}
    </Hero>,
  );
}

/** `entered` refills the form after a fault. */
export function renderSubscribeForm(
  view: PublicView,
  entered: { email?: string; components: string[] },
  fault?: FormFault,
) {
  const { t } = view;
  return titled(
    view,
    t("subscription.title"),
    t("subscription.text"),
    <Form action={SUBSCRIPTION_PATHS.form} fault={fault}>
      <input type="hidden" name="language" value={t.language} />
      <label class="field">
        {t("subscription.email")}
        <input type="email" name="email" value={entered.email} autocomplete="email" maxLength={254} required />
      </label>
      <ComponentChoice chosen={entered.components} />
      <Submit label={t("subscribe.title")} />
    </Form>,
  );
}

export const renderRequested = (view: PublicView) =>
  outcome(view, "info", view.t("subscription.requested"), view.t("subscription.requested.text"));

function choiceInWords(view: PublicView, { components }: Preferences): string {
  const names = componentNames(view, components);
  return components.length === 0
    ? view.t("subscription.aboutAll")
    : view.t("subscription.about", { names: view.t.list(names) });
}

export const renderConfirm = (view: PublicView, token: string, preferences: Preferences) =>
  titled(
    view,
    view.t("subscription.confirm"),
    choiceInWords(view, preferences),
    <form method="post" action={linkFrom(view, subscriptionLink("", "confirm", token))}>
      <Submit label={view.t("subscription.confirm.button")} />
    </form>,
  );

export const renderSubscribed = (view: PublicView, token: string, preferences: Preferences) =>
  outcome(view, "good", view.t("subscription.subscribed"), choiceInWords(view, preferences), {
    href: subscriptionLink("", "manage", token),
    label: view.t("subscription.manage"),
  });

export function renderManage(view: PublicView, token: string, preferences: Preferences, fault?: FormFault) {
  const { t, page } = view;
  return titled(
    view,
    t("subscription.manage"),
    choiceInWords(view, preferences),
    <Form action={subscriptionLink("", "manage", token)} fault={fault}>
      <ComponentChoice chosen={preferences.components} />
      {page.languages.length > 1 && (
        <label class="field">
          {t("page.language")}
          <select name="language">
            {page.languages.map((language) => (
              <option key={language} value={language} selected={language === preferences.language}>
                {LANGUAGES[language].name}
              </option>
            ))}
          </select>
        </label>
      )}
      <div class="spread">
        <Submit label={t("subscription.save")} />
        <PageLink href={subscriptionLink("", "unsubscribe", token)}>{t("subscription.leave.button")}</PageLink>
      </div>
    </Form>,
  );
}

export const renderUnsubscribe = (view: PublicView, token: string) =>
  titled(
    view,
    view.t("subscription.leave"),
    view.t("subscription.leave.text"),
    <form method="post" action={linkFrom(view, subscriptionLink("", "unsubscribe", token))}>
      <Submit label={view.t("subscription.leave.button")} />
    </form>,
  );

export const renderUnsubscribed = (view: PublicView) =>
  outcome(view, "good", view.t("subscription.left"), view.t("subscription.left.text"));

export const renderDeadLink = (view: PublicView) =>
  outcome(
    view,
    "muted",
    view.t("subscription.deadLink"),
    view.t("subscription.deadLink.text"),
    view.page.offersEmail ? { href: SUBSCRIPTION_PATHS.form, label: view.t("subscription.title") } : undefined,
  );
