interface Allowed {
  /** The text of each inline script and style. */
  scripts?: string[];
  styles?: string[];
  /** The address of an image that may be on another host. */
  image?: string;
}

async function hashSource(text: string): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return `'sha256-${btoa(String.fromCharCode(...new Uint8Array(hash)))}'`;
}

function hostSource(address = ""): string[] {
  const origin = URL.parse(address)?.origin ?? "";
  // A URL's host may hold a semicolon or a comma, which would end the directive.
  return /^https?:\/\/[\w.:-]+$/.test(origin) ? [origin] : [];
}

/** A page may load what this instance serves, and beyond that only what is named here. */
export async function pageHeaders({ scripts = [], styles = [], image }: Allowed): Promise<Record<string, string>> {
  const policy = [
    ["default-src", "'none'"],
    ["script-src", "'self'", ...(await Promise.all(scripts.map(hashSource)))],
    ["style-src", "'self'", ...(await Promise.all(styles.map(hashSource)))],
    ["img-src", "'self'", "data:", ...hostSource(image)],
    ["connect-src", "'self'"],
    ["form-action", "'self'"],
    ["base-uri", "'none'"],
    ["frame-ancestors", "'none'"],
  ];
  return {
    "Content-Security-Policy": policy.map((directive) => directive.join(" ")).join("; "),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
  };
}
