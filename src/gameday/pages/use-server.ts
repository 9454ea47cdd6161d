import { useCallback, useEffect, useState } from 'preact/hooks';

const noAnswer = 'The server does not answer. This page reconnects when the server is back.';

export async function fetchJson<T>(route: string, body?: object, seconds?: number): Promise<T> {
  const init = {
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
    signal: seconds ? AbortSignal.timeout(seconds * 1000) : undefined,
  };
  const response = await fetch(route, init).catch(() => {
    throw new Error(noAnswer);
  });
  const isJson = response.headers.get('content-type')?.includes('json');
  if (!response.ok) throw new Error(isJson ? (await response.json()).error : await response.text());
  return response.json();
}

export interface Server<View> {
  view?: View;
  /** Why the server cannot be reached, or why it has just refused an action. Otherwise an empty string. */
  error: string;
  /** Without a body it is a GET. It resolves to undefined if the request fails, and the reason is then in `error`. */
  request<T>(route: string, body?: object): Promise<T | undefined>;
}

const refusalSeconds = 8;

/**
 * Polls the page's state about once a second. Polling also lets the page continue after the server restarts. A refusal
 * is shown for a few seconds, and only while `situationOf` stays the same.
 */
export function useServer<View>(situationOf: (view: View) => unknown = () => ''): Server<View> {
  const [view, setView] = useState<View>();
  const [pollError, setPollError] = useState('');
  const [refusal, setRefusal] = useState<{ text: string; situation?: string }>();
  const refresh = useCallback(
    () =>
      fetchJson<View>('state', undefined, 5).then(
        (next) => [setView(next), setPollError('')],
        (error: Error) => setPollError(error.message),
      ),
    [],
  );
  useEffect(() => {
    const loop = () => refresh().then(() => setTimeout(loop, 800));
    void loop();
  }, [refresh]);
  const situation = JSON.stringify([view && situationOf(view), pollError]);
  // A refusal remembers the situation in which it was first shown.
  if (refusal) refusal.situation ??= situation;
  useEffect(() => {
    const timer = refusal && setTimeout(() => setRefusal(undefined), refusalSeconds * 1000);
    return () => clearTimeout(timer);
  }, [refusal]);

  const request = async <T>(route: string, body?: object) => {
    setRefusal(undefined);
    const answer = await fetchJson<T>(route, body).catch((error: Error) => error);
    await refresh();
    if (!(answer instanceof Error)) return answer;
    return void setRefusal({ text: answer.message });
  };
  return { view, error: pollError || (refusal?.situation === situation ? refusal.text : ''), request };
}
