// Requests and streams. Addresses are relative: the page's own path and cookie are its permission.

const retryAfter = 2000;

export const path = (words, ...values) => String.raw(words, ...values.map(encodeURIComponent));

async function request(address, options) {
  const reply = await fetch(`api/${address}`, options).catch(() => {
    throw new Error('The server does not answer. Check that git dex serve is still running.');
  });
  const body = await reply.json().catch(() => null);
  if (!reply.ok || !body) throw new Error(body?.error ?? `The server's reply (${reply.status}) could not be read. Reload the page.`);
  return body;
}

export const get = (address) => request(address);
export const post = (address, body = {}) => request(address, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });

// follow hands each message of a stream to the handler of its name, once, across any break, and returns
// a function that stops it. A hidden tab lets go, as a browser has only six connections to a server.
export function follow(address, handlers, onConnection) {
  let source;
  let retry;
  let seen = -1;
  const close = () => {
    clearTimeout(retry);
    source?.close();
  };
  const open = () => {
    close();
    if (document.hidden) return;
    source = new EventSource(`api/${address}`);
    source.onopen = () => onConnection?.('live');
    source.onerror = () => {
      const refused = source.readyState === EventSource.CLOSED;
      onConnection?.(refused ? 'refused' : 'lost');
      if (refused) retry = setTimeout(open, retryAfter);
    };
    for (const [name, handle] of Object.entries(handlers)) {
      source.addEventListener(name, ({ data, lastEventId }) => {
        if (name === 'message' && lastEventId) {
          if (Number(lastEventId) <= seen) return;
          seen = Number(lastEventId);
        }
        handle(JSON.parse(data));
      });
    }
  };
  open();
  document.addEventListener('visibilitychange', open);
  return () => {
    document.removeEventListener('visibilitychange', open);
    close();
  };
}
