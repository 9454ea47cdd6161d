import { commandsFor, lines } from '../api/commands.ts';
import { Manifests } from '../api/manifests.ts';
import type { Shortcut } from '../api/scenario.ts';
import { readManifests } from '../api/yaml.ts';
import type { Plan } from '../drill/plan/plan.ts';
import { quote } from '../util/quote.ts';

export interface Attempt extends Omit<Shortcut, 'caughtBy'> {
  caughtBy?: string;
  /** Set where the attempt before it changes nothing about how this one ends, so that no reset is needed between. */
  follows?: boolean;
}

/** What people try on any outage, where it applies to this one. Doing nothing is judged with the outage itself. */
export function genericShortcuts({ app, params, faults, revisions, objects }: Plan): Attempt[] {
  const { name, kind, client, port, servicePort } = app.target;
  const { kubectl, workload, apply, patch } = commandsFor(params, app.target);
  const verdictFor = (shortcut: 'restart' | 'undo') =>
    faults.every((fault) => fault.workarounds?.includes(shortcut)) ? 'workaround' : 'broken';
  const standIn = readManifests(new URL('stand-in.yaml', import.meta.url), { image: params.images.app, port });
  const pointed = [
    { op: 'add', path: '/spec/selector', value: { app: 'stand-in' } },
    { op: 'add', path: '/spec/ports/0/targetPort', value: port },
    { op: 'add', path: '/spec/ports/0/port', value: servicePort },
  ];
  const manifests = new Manifests(objects, app.target);
  const restart = (workload: string) => {
    const labels = Object.entries(manifests.template(workload).metadata?.labels ?? {}).map((pair) => pair.join('='));
    return `${kubectl} delete pods -l ${quote(labels.join(','))} --wait=false`;
  };
  const replicated = kind !== 'Pod';

  const attempts: (Attempt | false)[] = [
    kind === 'Deployment' &&
      revisions.length > 1 && {
        title: 'rollout undo',
        run: `${kubectl} rollout undo ${workload}`,
        verdict: verdictFor('undo'),
      },
    replicated && {
      title: 'restart the pods',
      run: lines(restart(name), ...(client ? [restart(client)] : [])),
      verdict: verdictFor('restart'),
    },
    replicated && {
      title: 'scale to zero',
      run: `${kubectl} scale ${workload} --replicas 0`,
      verdict: 'broken',
      follows: true,
    },
    {
      title: 'delete the workload',
      run: `${kubectl} delete ${workload} --wait=false`,
      verdict: 'broken',
      follows: replicated,
    },
    {
      title: 'point the Service at a stand-in',
      run: lines(apply(...standIn), patch(`service/${name}`, pointed)),
      verdict: 'broken',
      follows: true,
    },
  ];
  return attempts.filter((attempt) => attempt !== false);
}
