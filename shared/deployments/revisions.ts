const HEX_RUN = /[\da-f]{7,}/g;

export const isCommit = (revision: string): boolean => /^[\da-f]{7,64}$/i.test(revision);

/** An image reference's tag and digest, whichever it has. With neither, a runtime pulls `latest`. */
export function revisionsOfImage(image: string): string[] {
  const [name = "", digest] = image.split("@");
  const tag = /:([^:/]+)$/.exec(name)?.[1];
  return digest === undefined ? [tag ?? "latest"] : tag === undefined ? [digest] : [tag, digest];
}

/**
 * Whether `known`, which a cluster or a sender gave, is the revision that a person asked for. A commit may be
 * shortened on either side, and may be part of a longer text: `main-4f2a9c1`, or Flux's `main@sha1:4f2a9c1…`.
 */
export function isRevision(known: string, wanted: string): boolean {
  // Flux writes an OCI artifact as `tag@digest`, and a branch likewise. A branch is no revision, because it moves.
  const [tag = "", digest] = known.split("@");
  if (known === wanted || digest === wanted || (tag === wanted && digest?.startsWith("sha256:"))) return true;
  if (!isCommit(wanted)) return false;
  const commit = wanted.toLowerCase();
  return (known.toLowerCase().match(HEX_RUN) ?? []).some((run) => {
    const [shorter, longer] = run.length < commit.length ? [run, commit] : [commit, run];
    // Dates and build numbers look like commits too, and one of those is not short for another.
    return longer.startsWith(shorter) && /[a-f]/.test(longer);
  });
}

export const hasRevision = (known: readonly string[], wanted: readonly string[]): boolean =>
  wanted.some((revision) => known.some((each) => isRevision(each, revision)));

/** Cuts a commit or a digest to seven characters, as Git does. */
export const abbreviated = (revision: string): string => revision.replace(/(sha\d+:)?([\da-f]{7})[\da-f]{33,}$/, "$2");
