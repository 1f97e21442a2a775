// Talking to the server, and the addresses of the dashboard's own views.

const query = (values) => new URLSearchParams(Object.entries(values).filter(([, v]) => v != null));

export const address = (path, values = {}) => `api/${path}?${query(values)}`;

export const bookLink = (book, page) => `#book?${query({ book, page })}`;

/** The response, or an error with the server's one line and the status. */
export async function request(path, values, options) {
  const response = await fetch(address(path, values), options).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

export const get = async (path, values) => (await request(path, values)).json();

export const post = async (path, values, body) =>
  (await request(path, values, { method: "POST", body: JSON.stringify(body) })).json();

/** A function that runs `task`, one at a time and with a rest between, and misses no last call. */
export function paced(task, restMs) {
  let isRunning = false;
  let isOwed = false;
  return async () => {
    isOwed = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isOwed) {
        isOwed = false;
        await task();
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
    } finally {
      isRunning = false;
    }
  };
}

/** For a refresh that fails: the banner already tells of an outage, and the next one retries. */
export function unlessOutage(error) {
  if (error.status && error.status !== 503 && error.status !== 401) throw error;
}
