import { CHANNELS } from "../../channels/registry.ts";
import type { Fault } from "../faults.ts";
import type { ConfigFile } from "../schema.ts";
import { checkComponentNames } from "./names.ts";

const SIGNING_KEY = /^whsec_(?=.)([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}(==)?|[A-Za-z\d+/]{3}=?)?$/;

/** The kinds of message whose problems have an end, which a pager needs in order to resolve its alert. */
const PAGING_EVENTS = ["incident", "cluster", "attention"];

/** Each receiver has the settings that its channel needs, and asks for messages that it can get. */
export function* checkReceivers(file: ConfigFile): Generator<Fault> {
  for (const [index, receiver] of file.notify.entries()) {
    const { type, url, secret, audience, events, components = [] } = receiver;
    const { defaultUrl, isPager, takes = {} } = CHANNELS[type];
    const at = (setting: string) => ["notify", index, setting];

    if (!url && !defaultUrl) yield { path: at("url"), message: `is required for the type ${type}.` };
    for (const setting of ["secret", "key"] as const) {
      if (receiver[setting] === undefined && takes[setting] === "required") {
        yield { path: at(setting), message: `is required for the type ${type}.` };
      } else if (receiver[setting] !== undefined && !takes[setting]) {
        const instead = Object.keys(takes)[0] ?? "url";
        yield { path: at(setting), message: `does not apply: for ${type}, the ${instead} is the secret. Remove it.` };
      }
    }
    if (takes.secret && secret?.split(/\s+/).some((key) => key.startsWith("whsec_") && !SIGNING_KEY.test(key))) {
      const message = 'must be base64 after whsec_. Make one with: echo "whsec_$(openssl rand -base64 32)"';
      yield { path: at("secret"), message };
    }
    if (audience === "public" && events.includes("attention")) {
      yield { path: at("events"), message: "names attention, which only operators hear of. Add audience: operators." };
    }
    if (isPager && !events.some((event) => PAGING_EVENTS.includes(event))) {
      yield { path: at("events"), message: `would never page. Name one of ${PAGING_EVENTS.join(", ")}.` };
    }
    yield* checkComponentNames(components, at("components"), file);
  }
}
