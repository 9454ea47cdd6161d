export const secret = (texts, name = 'login') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  data: Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, btoa(text)])),
});

export const configMap = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data });

export const podWith = (fields) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web' },
  spec: { containers: [{ name: 'web', image: 'web', ...fields }] },
});

/** The text, followed by all that its percent-encoding and its base64 stand for. */
export function decoded(text, depth = 3) {
  if (depth === 0) return text;
  const inner = (text.match(/[A-Za-z\d+/]{8,}/g) ?? []).map((run) => Buffer.from(run, 'base64').toString('latin1'));
  return [text, unescape(text), decoded(inner.join('\n'), depth - 1)].join('\n');
}
