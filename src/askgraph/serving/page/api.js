const TOKEN_KEY = "askgraph-token";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** It is kept for this tab only. */
export function setToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export function get(path, parameters = {}) {
  return call(`${path}?${new URLSearchParams(parameters)}`, {});
}

export function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", body: JSON.stringify(body), headers });
}

async function call(path, options) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Refusal("the server cannot be reached");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new Refusal(body.error ?? `the server replied ${response.status}`, response.status);
}
