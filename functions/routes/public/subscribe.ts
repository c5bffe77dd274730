import type { Context } from "hono";
import { createMiddleware } from "hono/factory";
import { firstOffered } from "../../../shared/languages/languages.ts";
import { unique } from "../../../shared/lib/collections.ts";
import { EmailAddress } from "../../../shared/lib/email-address.ts";
import type { PublicView } from "../../../shared/public/report.ts";
import type { PageContent } from "../../../shared/public/views/documents.tsx";
import { SUBSCRIPTION_PATHS as PATHS } from "../../../shared/subscribers/links.ts";
import {
  renderConfirm,
  renderDeadLink,
  renderManage,
  renderRequested,
  renderSubscribed,
  renderSubscribeForm,
  renderUnsubscribe,
  renderUnsubscribed,
} from "../../../shared/subscribers/pages.tsx";
import { addressOf } from "../../access/guard.ts";
import { currentPublic } from "../../cache/public-view.ts";
import { configOf } from "../../env.ts";
import { subscribersOf } from "../../objects.ts";
import { limitBody } from "../middleware.ts";
import { type AppEnv, createRouter } from "../router.ts";
import { viewFor } from "./language.ts";
import { notFoundPage } from "./pages.ts";
import { publicPage } from "./shells.ts";

/** Plain forms. A GET only ever shows a button, because mail scanners follow every link in a message. */
export const subscribeRoutes = createRouter();

const pageView = async (c: Context<AppEnv>) => viewFor(c, await currentPublic(c));

const tokenOf = (c: Context<AppEnv>) => c.req.query("token") ?? "";

async function answer(c: Context<AppEnv>, view: PublicView, content: PageContent, status = 200) {
  const head = `${content.head}<meta name="robots" content="noindex">`;
  const { body, type, headers } = await publicPage(c.env.ASSETS, "/subscribe/", view.page, { ...content, head });
  return new Response(body, { status, headers: { ...headers, "Content-Type": type, "Cache-Control": "no-store" } });
}

async function readForm(c: Context<AppEnv>, view: PublicView) {
  const form = await c.req.formData().catch(() => new FormData());
  const all = (name: string) => form.getAll(name).filter((value) => typeof value === "string");
  const components = unique(all("components").filter(Boolean));
  const shown = new Set(view.report.components.map(({ id }) => id));
  return {
    email: all("email").join(),
    preferences: { components, language: firstOffered(all("language"), view.page.languages) ?? view.t.language },
    areComponentsKnown: components.every((id) => shown.has(id)),
  };
}

const needsEmail = createMiddleware<AppEnv>((c, next) => (configOf(c.env).email ? next() : notFoundPage(c)));

subscribeRoutes.get(PATHS.form, needsEmail, async (c) => {
  const view = await pageView(c);
  return answer(c, view, renderSubscribeForm(view, { components: c.req.queries("components") ?? [] }));
});

subscribeRoutes.post(PATHS.form, needsEmail, limitBody, async (c) => {
  const view = await pageView(c);
  const { email: entered, preferences, areComponentsKnown } = await readForm(c, view);
  const email = EmailAddress.safeParse(entered).data;
  const refill = { email: entered.slice(0, 254), ...preferences };
  if (!email) return answer(c, view, renderSubscribeForm(view, refill, "badAddress"), 400);
  if (!areComponentsKnown) return answer(c, view, renderSubscribeForm(view, refill, "badComponent"), 400);

  const isAllowed = await subscribersOf(c.env).confirmations.request(email, preferences, addressOf(c));
  if (isAllowed) return answer(c, view, renderRequested(view));
  const refusal = await answer(c, view, renderSubscribeForm(view, refill, "tooMany"), 429);
  refusal.headers.set("Retry-After", "3600");
  return refusal;
});

subscribeRoutes.on(["GET", "POST"], PATHS.confirm, needsEmail, async (c) => {
  const view = await pageView(c);
  const { confirmations } = subscribersOf(c.env);
  const preferences = await confirmations.preferences(tokenOf(c));
  if (preferences && c.req.method !== "POST") return answer(c, view, renderConfirm(view, tokenOf(c), preferences));

  const token = preferences && (await confirmations.confirm(tokenOf(c)));
  return token
    ? answer(c, view, renderSubscribed(view, token, preferences))
    : answer(c, view, renderDeadLink(view), 404);
});

subscribeRoutes.on(["GET", "POST"], PATHS.manage, needsEmail, limitBody, async (c) => {
  const view = await pageView(c);
  const { list } = subscribersOf(c.env);
  const token = tokenOf(c);
  const stored = await list.preferences(token);
  if (!stored) return answer(c, view, renderDeadLink(view), 404);
  if (c.req.method !== "POST") return answer(c, view, renderManage(view, token, stored));

  const { preferences, areComponentsKnown } = await readForm(c, view);
  if (!areComponentsKnown) return answer(c, view, renderManage(view, token, stored, "badComponent"), 400);
  const isChanged = await list.change(token, preferences);
  return isChanged
    ? answer(c, view, renderSubscribed(view, token, preferences))
    : answer(c, view, renderDeadLink(view), 404);
});

/**
 * RFC 8058: a mail provider posts here with no cookie, and must not be redirected. So this path is open on a
 * members-only instance too, and it works after `email` has left the config.
 */
subscribeRoutes.on(["GET", "POST"], PATHS.unsubscribe, async (c) => {
  const shown = await pageView(c);
  const view = configOf(c.env).visibility === "members" ? withoutBranding(shown) : shown;
  const { list } = subscribersOf(c.env);
  if (c.req.method === "POST") {
    // A repeat gets 200 too, or the provider would tell its user that leaving had failed.
    const hasLeft = await list.unsubscribe(tokenOf(c));
    return answer(c, view, hasLeft ? renderUnsubscribed(view) : renderDeadLink(view));
  }
  const isKnown = (await list.preferences(tokenOf(c))) !== undefined;
  return isKnown ? answer(c, view, renderUnsubscribe(view, tokenOf(c))) : answer(c, view, renderDeadLink(view), 404);
});

/** The frame of a page shows the title, the notice, the links and the status's colour. Only members may see those. */
const withoutBranding = (view: PublicView): PublicView => ({
  ...view,
  page: { title: "Status", links: [], timeZone: "UTC", languages: view.page.languages },
  report: { ...view.report, status: "unknown" },
});
