import {
  type App,
  type Controller,
  commandsFor,
  type Fault,
  type Fix,
  type Hint,
  lines,
  type Manifests,
  requires,
  resolveTarget,
  type ScenarioParams,
} from 'faultdrill';
import { podList } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import type { PortedFault } from './portable.ts';

/** What the faults in a pod template have in common. It throws if the target's pods have no controller. */
export function podTemplateOf(app: App, params: ScenarioParams) {
  const target = resolveTarget(app);
  const { kind, name, containerIndex } = target;
  requires(kind !== 'Pod', 'a workload that has a pod template');
  const commands = commandsFor(params, app);
  const { kubectl, workload, pods, patch } = commands;
  const healthy = healthyManifests(app);
  const { updateStrategy } = (healthy.get(kind) as Controller).spec;
  // These controllers do not replace a pod that is not ready, or replace none at all.
  const keepsPods = ['StatefulSet', 'ReplicationController'].includes(kind) || updateStrategy?.type === 'OnDelete';
  const rolledOut = (command: string) =>
    keepsPods ? lines(command, `${kubectl} delete pods ${pods} --wait=false`) : command;
  /** A command that sets a field of the pod's spec, or removes it if no value is given. */
  const setField = (path: (string | number)[], value?: unknown) =>
    rolledOut(
      patch(workload, [
        { op: value === undefined ? 'remove' : 'add', path: `/spec/template/spec/${path.join('/')}`, value },
      ]),
    );
  return {
    ...target,
    ...commands,
    template: healthy.template(),
    healthy: healthy.container(),
    rolledOut,
    setField,
    setContainerField: (path: (string | number)[], value?: unknown) =>
      setField(['containers', containerIndex, ...path], value),
    /** A command that makes the pods again from the same template. */
    newPods:
      kind === 'ReplicationController' ? `${kubectl} delete pods ${pods} --wait=false` : rolledOut(commands.restart()),
    /** The parts of a fault whose cause is in the workload. */
    inWorkload: {
      hop: 'pod',
      culprits: [{ kind, name }],
      symptoms: noEndpoints,
      shortcuts: [],
    } satisfies Partial<Fault>,
    listPods: (question: string, shows?: RegExp): Hint => ({
      text: `List the pods of ${kind} ${name}. ${question}`,
      ...podList(app, params, shows),
    }),
    podEvents: (text: string, shows: RegExp): Hint => ({
      text,
      run: `${kubectl} describe pods ${pods} | grep -A 15 ^Events:`,
      shows,
    }),
    showTemplate: (text: string): Hint => ({ text, run: `${kubectl} describe ${workload}` }),
  };
}

/** The same fault, which shows because the pods have been replaced. */
export const withRestart = (fault: PortedFault): PortedFault => ({
  ...fault,
  breakManifests(manifests) {
    fault.breakManifests?.(manifests);
    restartPods(manifests);
  },
});

/** Marks the pods as replaced, for a fault that affects only new pods and is not in their template. */
export function restartPods(manifests: Manifests): void {
  const template = manifests.template();
  const annotations = {
    ...template.metadata?.annotations,
    'kubectl.kubernetes.io/restartedAt': '2026-01-05T09:00:00Z',
  };
  template.metadata = { ...template.metadata, annotations };
}

/** For a fault whose right value only the earlier revision shows. Only a Deployment gets that revision. */
export function asRevision(app: App, params: ScenarioParams, subject: string, fault: PortedFault): PortedFault {
  if (app.target.kind !== 'Deployment') return fault;
  const { kubectl, workload } = commandsFor(params, app);
  const undo: Fix = {
    title: 'Go back to the previous revision',
    run: `${kubectl} rollout undo ${workload}`,
    tradeoff: 'You need not understand the mistake first, but all else in that revision is undone too.',
  };
  return { ...fault, change: { subject }, fixedBy: ['undo'], fixes: [...fault.fixes, undo] };
}
