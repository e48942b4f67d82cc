// Requests to the service that served this page, and the same requests as curl lines.

const KEY = "metaembed-api-key";

export const ROOT = new URL(".", location.origin + location.pathname);

/** A failed request, with the fields of its RFC 9457 answer. */
export class Problem extends Error {
  constructor(fields) {
    super(fields.detail);
    Object.assign(this, fields);
  }
}

export const storedKey = () => sessionStorage.getItem(KEY);
export const storeKey = (key) => sessionStorage.setItem(KEY, key);

export function address(route, parameters = {}) {
  const url = new URL(route, ROOT);
  url.search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return url.href;
}

/** The answer from `url`: by POST if there is a `body`, else by GET. */
export async function ask(url, { signal, body } = {}) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  if (storedKey()) headers.Authorization = `Bearer ${utf8Bytes(storedKey())}`;
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
  const response = await fetch(url, request).catch(() => {
    throw new Problem({ detail: "The server cannot be reached." });
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const { status } = response;
  throw new Problem({
    detail: `The server's answer (${status}) cannot be read.`,
    status,
    ...answer,
  });
}

/** The vector of each text, or undefined where the space has none. */
export async function vectorsOf(texts, options, signal) {
  const body = { queries: texts.map((term) => ({ term })) };
  const { results } = await ask(address("vector", options), { body, signal });
  return results.map((result) => result.vector);
}

export function curlLine(url) {
  const authorization = storedKey() ? '-H "Authorization: Bearer $METAEMBED_API_KEY" ' : "";
  return `curl ${authorization}'${url.replaceAll("'", "'\\''")}'`;
}

// A header holds bytes, one to a character.
const utf8Bytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));
