import { useCallback, useEffect, useState } from 'preact/hooks';

async function ask<T>(route: string, body?: object): Promise<T> {
  const sent = body ? { method: 'POST', body: JSON.stringify(body) } : { signal: AbortSignal.timeout(5000) };
  const response = await fetch(route, sent).catch(() => {
    throw new Error('The server does not answer. This page goes on by itself when it is back.');
  });
  const isJson = response.headers.get('content-type')?.includes('json');
  if (!response.ok) throw new Error(isJson ? (await response.json()).error : await response.text());
  return response.json();
}

export interface Live<View> {
  view?: View;
  /** What went wrong with the last request, if anything. */
  trouble: string;
  /** Resolves to nothing if the server refused, which then shows as `trouble`. */
  post<T>(route: string, body?: object): Promise<T | undefined>;
}

/** Asks for the page's state every second, which also carries it over a restart of the server. */
export function useLive<View>(): Live<View> {
  const [view, setView] = useState<View>();
  const [lost, setLost] = useState('');
  const [refused, setRefused] = useState('');
  const refresh = useCallback(
    () =>
      ask<View>('state').then(
        (next) => [setView(next), setLost('')],
        (error: Error) => setLost(error.message),
      ),
    [],
  );
  useEffect(() => {
    const loop = () => refresh().then(() => setTimeout(loop, 800));
    void loop();
  }, [refresh]);

  const post = async <T>(route: string, body: object = {}) => {
    setRefused('');
    const answer = await ask<T>(route, body).catch((error: Error) => void setRefused(error.message));
    await refresh();
    return answer;
  };
  return { view, trouble: lost || refused, post };
}
