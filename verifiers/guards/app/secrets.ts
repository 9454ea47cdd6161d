import type { App, DrillContext } from '../../../src/api/app.ts';
import { contextIn, namespacesOf, objectsIn } from '../../../src/api/namespaces.ts';
import { lastApplied } from '../../../src/kube/client.ts';
import { isKind, titleOf } from '../../../src/kube/kinds.ts';
import type { Container, KubeObject } from '../../../src/kube/objects.ts';
import { replacing } from '../../../src/secrets/encodings.ts';
import { secretValuesIn, textsIn } from '../../../src/secrets/values.ts';
import { type Comparison, comparison, type DesiredState, protects } from '../desired.ts';
import { type Objection, objectTo, refTo } from '../difference.ts';
import { type Original, objectToContainer, originalContainers, type Versions, withLiveVersions } from './versions.ts';
import { mountsOf } from './volumes.ts';

/** `changed` gives the objects that the player has written. A value may be pasted into any of them. */
export function secretsKept(
  app: App,
  desired: DesiredState,
  changed = async (): Promise<KubeObject[]> => [],
): Comparison {
  return comparison('secrets', 'What came from a Secret still does', desired, async (context) => {
    if (!protects(desired, 'secrets')) return [];
    const written = changed();
    const found = namespacesOf(app, context).map((name) => differencesIn(contextIn(context, name), desired, written));
    return (await Promise.all(found)).flat();
  });
}

async function differencesIn(
  context: DrillContext,
  whole: DesiredState,
  written: Promise<KubeObject[]>,
): Promise<Objection[]> {
  const [healthy, deployed] = [
    objectsIn(whole.healthy, context.namespace),
    objectsIn(whole.deployed, context.namespace),
  ];
  const desired = { ...whole, healthy, deployed };
  const [all, secrets, configMaps] = await Promise.all([
    withLiveVersions(context, originalContainers(context.app, desired)),
    context.kube.list('Secret'),
    context.kube.list('ConfigMap'),
  ]);
  const live = [...secrets, ...configMaps];
  const moved = all.flatMap((versions) => variableDifferences(versions, desired, live));
  const holders = [
    ...new Set(all.map(({ liveWorkload }) => liveWorkload)),
    ...configMaps,
    ...(await written).filter((object) => !isKind(object, 'Secret')),
  ];
  return moved.length > 0 ? moved : copiedValues(holders, desired, secrets);
}

/** For each variable of the container, whether it comes from a Secret. `sources` has the ConfigMaps and Secrets. */
function variablesOf({ env = [], envFrom = [] }: Container, sources: KubeObject[]): Map<string, boolean> {
  const keysOf = (kind: string, name?: string) =>
    sources
      .filter((each) => isKind(each, kind) && each.metadata.name === name)
      .flatMap(({ data, stringData }) => Object.keys({ ...(data as object), ...(stringData as object) }));
  return new Map([
    ...envFrom.flatMap(({ prefix = '', secretRef, configMapRef }) =>
      [...keysOf('Secret', secretRef?.name), ...keysOf('ConfigMap', configMapRef?.name)].map(
        (key) => [prefix + key, Boolean(secretRef)] as const,
      ),
    ),
    ...env.map(({ name, valueFrom }) => [name, Boolean(valueFrom?.secretKeyRef)] as const),
  ]);
}

const fromSecrets = (variables: Map<string, boolean>): string[] =>
  [...variables].flatMap(([name, isSecret]) => (isSecret ? name : []));

/** The variables that come from a Secret both with and without the faults. */
export function originalSecretVariables(
  { healthy, deployed }: Original,
  desired: Pick<DesiredState, 'healthy' | 'deployed'>,
): string[] {
  const broken = variablesOf(deployed.container, desired.deployed);
  return fromSecrets(variablesOf(healthy.container, desired.healthy)).filter((name) => broken.get(name));
}

function variableDifferences(versions: Versions, desired: DesiredState, sources: KubeObject[]): Objection[] {
  const { live, deployed } = versions;
  if (!live) return [];
  const [now, originals] = [variablesOf(live.container, sources), originalSecretVariables(versions, desired)];
  const secretMounts = (placed: typeof live) => mountsOf(placed).filter(({ types }) => types.includes('secret')).length;
  // A fix may pass the value in a file, or in a variable with another name.
  const hasNewSource =
    secretMounts(live) > secretMounts(deployed) || fromSecrets(now).some((name) => !originals.includes(name));
  return originals
    .filter((name) => !(now.get(name) ?? hasNewSource))
    .map((name) => objectToContainer(versions, ['env', name], `no longer gets ${name} from a Secret`));
}

/** A shorter value could be in another text by chance. */
const shortestSecret = 6;

function copiedValues(holders: KubeObject[], desired: DesiredState, live: KubeObject[]) {
  const manifests = [...desired.healthy, ...desired.deployed];
  // A Secret may also hold a user's or a host's name, which the manifests show anyway.
  const shown = textsIn(manifests.filter((object) => !isKind(object, 'Secret')));
  const secrets = [...live, ...manifests.filter((object) => isKind(object, 'Secret'))];
  const finders = secrets.map((secret) => {
    const values = secretValuesIn([secret]).filter(
      (value) => value.length >= shortestSecret && !shown.some((text) => text.includes(value)),
    );
    return { secret, without: replacing(values.map((value) => [value, ''])) };
  });
  const known = new Set(shown);
  return holders
    .filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt')
    .flatMap((holder) => {
      // kubectl's copy of what it has applied has the same values as the object.
      const { labels, annotations: { [lastApplied]: _copy, ...annotations } = {} } = holder.metadata;
      const texts = textsIn([holder.spec, holder.data, holder.binaryData, labels, annotations]).filter(
        (text) => !known.has(text),
      );
      const source = finders.find(({ without }) => texts.some((text) => without(text) !== text))?.secret;
      if (!source) return [];
      const sentence = `${titleOf(holder)} now has a value of ${titleOf(source)} in plain text.`;
      return objectTo(refTo(holder), ['secrets', source.metadata.name], sentence);
    });
}
