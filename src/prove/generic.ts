import { commandsFor, labelSelector, lines } from '../api/commands.ts';
import type { Shortcut } from '../api/fault.ts';
import { Manifests } from '../api/manifests.ts';
import { resolveTarget } from '../api/target.ts';
import { readManifests } from '../api/yaml.ts';
import { gatesOf } from '../drill/plan/checks.ts';
import type { Plan } from '../drill/plan/plan.ts';
import { quote } from '../util/quote.ts';

export interface Attempt extends Omit<Shortcut, 'caughtBy'> {
  caughtBy?: string;
  /** Set if a fault may say that this solves it, or works around it. The others follow each other with no reset. */
  move?: 'restart' | 'undo';
}

/** A deleted pod counts in a ResourceQuota until it has ended. This waits until the quota has room for the pod. */
const awaitQuota = (kubectl: string, pod: object): string =>
  lines(
    'for _ in $(seq 90); do',
    `  case "$(printf %s ${quote(JSON.stringify(pod))} | ${kubectl} create --dry-run=server -f - 2>&1)" in`,
    "    *'exceeded quota'*) sleep 1 ;;",
    '    *) break ;;',
    '  esac',
    'done',
  );

/** The shortcuts that people try on any outage, as far as they apply to this one. */
export function genericShortcuts({ app, params, faults, revisions, objects }: Plan): Attempt[] {
  // All of them need kubectl.
  if (faults.flatMap(gatesOf).length > 0) return [];
  const isShortcut = (move: 'restart' | 'undo') => !faults.every(({ fixedBy }) => fixedBy?.includes(move));
  const { name, kind, service, servicePortIndex, clientRef, port, servicePort } = resolveTarget(app);
  const { kubectl, workload, apply, patch } = commandsFor(params, app);
  const verdictFor = (shortcut: 'restart' | 'undo') =>
    faults.every((fault) => fault.workarounds?.includes(shortcut)) ? 'workaround' : 'broken';
  const standIn = readManifests(new URL('stand-in.yaml', import.meta.url), { image: params.images.app, port });
  const pointed = [
    { op: 'add', path: '/spec/selector', value: { app: 'stand-in' } },
    { op: 'add', path: `/spec/ports/${servicePortIndex}/targetPort`, value: port },
    { op: 'add', path: `/spec/ports/${servicePortIndex}/port`, value: servicePort },
  ];
  const manifests = new Manifests(objects, app.target);
  const restart = (workload: string) =>
    `${kubectl} delete pods -l ${labelSelector(manifests.template(workload).metadata?.labels ?? {})} --wait=false`;
  const replicated = kind !== 'Pod';
  const hasQuota = objects.some((object) => object.kind === 'ResourceQuota');

  const attempts: (Attempt | false)[] = [
    kind === 'Deployment' &&
      !app.packaging &&
      isShortcut('undo') &&
      revisions.length > 1 && {
        title: 'rollout undo',
        run: `${kubectl} rollout undo ${workload}`,
        verdict: verdictFor('undo'),
        move: 'undo',
      },
    replicated &&
      isShortcut('restart') && {
        title: 'restart the pods',
        run: lines(restart(name), ...(clientRef ? [restart(clientRef.name)] : [])),
        verdict: verdictFor('restart'),
        move: 'restart',
      },
    replicated &&
      kind !== 'DaemonSet' && {
        title: 'scale to zero',
        run: `${kubectl} scale ${workload} --replicas 0`,
        verdict: 'broken',
      },
    {
      title: 'delete the workload',
      run: `${kubectl} delete ${workload} --wait=false`,
      verdict: 'broken',
    },
    {
      title: 'point the Service at a stand-in',
      run: lines(
        ...(hasQuota ? standIn : []).map((pod) => awaitQuota(kubectl, pod)),
        apply(...standIn),
        patch(`service/${service}`, pointed),
      ),
      verdict: 'broken',
    },
  ];
  return attempts.filter((attempt) => attempt !== false);
}
