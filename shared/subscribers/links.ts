export const SUBSCRIPTION_PATHS = {
  form: "/subscribe",
  confirm: "/subscribe/confirm",
  manage: "/subscribe/manage",
  unsubscribe: "/unsubscribe",
} as const;

/** With an empty `base`, a path. */
export const subscriptionLink = (base: string, page: keyof typeof SUBSCRIPTION_PATHS, token: string): string =>
  `${base}${SUBSCRIPTION_PATHS[page]}?token=${encodeURIComponent(token)}`;
