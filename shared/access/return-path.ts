const HOME = "/ops/";
const BASE = "https://fleetlamp.invalid";
/** It travels in a cookie, which holds 4 kB once escaped. */
const LONGEST = 1000;

/**
 * Where to go after signing in: `next` if it is a path on this origin, and else the operator pages. The URL parser
 * decides, because browsers read `/\host`, `/<tab>/host` and `/.//host` as other hosts.
 */
export function returnPath(next: string | null | undefined): string {
  if (!next?.startsWith("/") || !URL.canParse(next, BASE)) return HOME;
  const { origin, pathname, search, hash } = new URL(next, BASE);
  const path = pathname + search + hash;
  // A page of the sign-in itself would start it again.
  const isUsable = origin === BASE && !/^\/(\/|auth\/|ops\/sign-in)/.test(path) && path.length <= LONGEST;
  return isUsable ? path : HOME;
}
