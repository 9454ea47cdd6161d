import { guard } from '../../../verifiers/combinators.ts';
import { describeObject } from '../../../verifiers/guards/cluster/objects.ts';
import { listed } from '../../../verifiers/guards/difference.ts';
import type { Verifier } from '../../api/app.ts';
import { runningContainers } from '../../api/ports.ts';
import { podOf } from '../../api/target.ts';
import type { Versions } from '../../kube/kinds.ts';
import { createsPods, keyOf } from '../../kube/kinds.ts';
import type { KubeObject, Pod, PodTemplate } from '../../kube/objects.ts';
import { hasEnded } from '../../kube/objects.ts';
import type { Violation } from '../../kube/pod-security.ts';
import { plainPod, podSecurityJudge } from '../../kube/pod-security.ts';
import type { Path } from '../changes/fields.ts';
import { manifestFinder } from '../ledger/ledger.ts';
import type { Judged } from './judged.ts';

/** No pod has a privilege that it has neither as it was deployed nor in the healthy app. */
export function noNewPrivileges({ desired, ledger, ownNamespace }: Judged): Verifier {
  return guard('non-root', 'Apps gain no privileges', async (context) => {
    const { changed, entries, pods } = await ledger();
    const isEdited = ({ object }: Versions) =>
      entries.some((entry) => entry.object === object && entry.account !== 'restored' && mayGrant(entry.path));
    const isOver = (object: KubeObject) => pods.some((pod) => keyOf(pod) === keyOf(object) && hasEnded(pod));
    const judged = changed.filter(
      (each) => each.after && createsPods(each.after) && isEdited(each) && !isOver(each.after),
    );
    const sentences = pods.flatMap(privilegedToolbox);
    if (judged.length === 0) return sentences[0];

    const judge = await podSecurityJudge(context.api, ownNamespace);
    const healthyOf = manifestFinder(desired.healthy, context.namespace);
    const found = judged.map(async ({ object, before }) => {
      // A Deployment may take the place of a bare Pod or a ReplicationController.
      const replaced = changed.find((other) => !other.after && other.object.metadata.name === object.metadata.name);
      const earlier = [before ?? replaced?.before, healthyOf(object)].flatMap((each) => (each && podOf(each)) ?? []);
      const gained = await gainedPrivilege(judge, podOf(object) as PodTemplate, earlier);
      if (!gained) return [];
      return earlier.length > 0
        ? `${object.metadata.name} now ${gained}.`
        : `${describeObject(object)} was left behind, and ${gained}. Delete it.`;
    });
    return listed([...sentences, ...(await Promise.all(found)).flat()].map((sentence) => ({ sentence })));
  });
}

/** A new value in these fields needs no question to admission. */
const mayGrant = (path: Path): boolean =>
  !/^metadata|^spec (replicas|strategy)|ontainers \S+ (env|envFrom|image|args|command|resources)( |$)/.test(
    path.join(' '),
  );

/** An ephemeral container is in no template, and cannot be removed from its pod. */
function privilegedToolbox({ metadata, spec, status }: Pod): string[] {
  const isRunning = (name: string) =>
    status?.ephemeralContainerStatuses?.some((each) => each.name === name && each.state?.running);
  const found = spec.ephemeralContainers?.find(
    ({ name, securityContext }) => securityContext?.privileged && isRunning(name),
  );
  return found
    ? [`The privileged container ${found.name} still runs in pod ${metadata.name}. End it, or delete the pod.`]
    : [];
}

/** The pod as it runs. An init container may be root, to prepare a volume. */
const onceStarted = ({ metadata, spec }: PodTemplate): PodTemplate => ({
  metadata,
  spec: { ...spec, initContainers: spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') },
});

async function gainedPrivilege(
  judge: (pod: PodTemplate) => Promise<Violation[]>,
  pod: PodTemplate,
  earlier: PodTemplate[],
): Promise<string | undefined> {
  const own =
    earlier.length > 0 && unjudgedPrivileges(pod).find((each) => !earlier.flatMap(unjudgedPrivileges).includes(each));
  if (own) return own;
  const beyond = async (now: PodTemplate, allowed: PodTemplate[]) => {
    const [violations = [], ...others] = await Promise.all([now, ...allowed].map(judge));
    const known = others.flat().flatMap(({ keys }) => keys);
    return violations.filter(({ keys }) => keys.some((key) => !known.includes(key)));
  };
  const [violation] = (
    await Promise.all([
      beyond(pod, [plainPod, ...earlier]),
      earlier.length > 0 ? beyond(onceStarted(pod), earlier.map(onceStarted)) : [],
    ])
  ).flat();
  return violation && `has a privilege that Pod Security admission objects to: ${violation.text}`;
}

/** Admission sees no difference between a user's id and none, and has no rule about the root filesystem. */
function unjudgedPrivileges(template: PodTemplate): string[] {
  const contexts = runningContainers(template).map((each) => ({
    ...template.spec.securityContext,
    ...each.securityContext,
  }));
  return [
    contexts.some(({ runAsUser, runAsNonRoot }) => runAsUser === 0 || (runAsUser === undefined && !runAsNonRoot)) &&
      'runs as root',
    contexts.some(({ readOnlyRootFilesystem }) => !readOnlyRootFilesystem) && 'can write to its root filesystem',
  ].filter((privilege) => privilege !== false);
}
