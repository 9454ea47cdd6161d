import { type DrillContext, guard, liveContainer, liveEnvironment, liveTemplate, type Verifier } from 'faultdrill';

/** Each of these workloads would read a new token from the Secret api-token, without a restart. */
export function followsRotation(names: string[]): Verifier {
  return guard('rotation', 'The next rotation of the token will reach both sides', async (context) => {
    if ((await context.kube.get('Secret', 'api-token'))?.immutable)
      return 'Secret api-token is now immutable, so its token can no longer be rotated.';
    const follows = await Promise.all(names.map((name) => readsCurrentToken(context, name)));
    const stale = names.find((_name, index) => !follows[index]);
    return stale && `${stale} would not get the next token from Secret api-token.`;
  });
}

async function readsCurrentToken(context: DrillContext, name: string): Promise<boolean> {
  const [template, container, { TOKEN_FILE = '' }] = await Promise.all([
    liveTemplate(context, name),
    liveContainer(context, name),
    liveEnvironment(context, name),
  ]);
  const [mount] = (container?.volumeMounts ?? [])
    .filter(({ mountPath }) => `${TOKEN_FILE}/`.startsWith(mountPath.replace(/\/?$/, '/')))
    .sort((a, b) => b.mountPath.length - a.mountPath.length);
  const { secret, projected } = template?.spec.volumes?.find((volume) => volume.name === mount?.name) ?? {};
  const secrets = [secret?.secretName, ...(projected?.sources ?? []).map((source) => source.secret?.name)];
  return !mount?.subPath && !mount?.subPathExpr && secrets.includes('api-token');
}
