import { useCallback, useEffect, useState } from 'preact/hooks';

async function fetchJson<T>(route: string, body?: object): Promise<T> {
  const init = body ? { method: 'POST', body: JSON.stringify(body) } : { signal: AbortSignal.timeout(5000) };
  const response = await fetch(route, init).catch(() => {
    throw new Error('The server does not answer. This page reconnects when the server is back.');
  });
  const isJson = response.headers.get('content-type')?.includes('json');
  if (!response.ok) throw new Error(isJson ? (await response.json()).error : await response.text());
  return response.json();
}

export interface Server<View> {
  view?: View;
  /** The error of the last request, or an empty string. */
  error: string;
  /** Resolves to undefined if the request fails. The reason is then in `error`. */
  post<T>(route: string, body?: object): Promise<T | undefined>;
}

/** Polls the page's state about once a second. Polling also lets the page continue after the server restarts. */
export function useServer<View>(): Server<View> {
  const [view, setView] = useState<View>();
  const [pollError, setPollError] = useState('');
  const [postError, setPostError] = useState('');
  const refresh = useCallback(
    () =>
      fetchJson<View>('state').then(
        (next) => [setView(next), setPollError('')],
        (error: Error) => setPollError(error.message),
      ),
    [],
  );
  useEffect(() => {
    const loop = () => refresh().then(() => setTimeout(loop, 800));
    void loop();
  }, [refresh]);

  const post = async <T>(route: string, body: object = {}) => {
    setPostError('');
    const answer = await fetchJson<T>(route, body).catch((error: Error) => void setPostError(error.message));
    await refresh();
    return answer;
  };
  return { view, error: pollError || postError, post };
}
