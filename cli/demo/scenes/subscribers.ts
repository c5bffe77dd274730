import type { Scene } from "../scene.ts";

/** The inbox refuses addresses that begin with "former.", so the first mailing suspends that one. */
const SUBSCRIBERS = [
  { email: "ops@reseller.example" },
  { email: "support@marketplace.example" },
  { email: "finance@reseller.example", components: ["Payments"] },
  { email: "betrieb@handel.example", language: "de" },
  { email: "former.colleague@reseller.example" },
];

/** A few customers follow the shop by email, and the page links to an inbox that shows what they are sent. */
export const subscribers: Scene = ({ config, inbox }) => {
  // Links in an email need the page's address, which is not known yet when the system picks the port.
  if (config.url) {
    config.email = { smtp: inbox.smtp, from: "Example Shop status <status@shop.example>" };
    config.links = [{ title: "Demo inbox", url: inbox.url }];
  }
  return {
    start: async (instance) => void (await instance.call("POST", "/api/subscribers", { subscribers: SUBSCRIBERS })),
  };
};
