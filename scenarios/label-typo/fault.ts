import { commandsFor, type FaultMaker, type Manifests, resolveTarget, type Shortcut } from 'faultdrill';
import { editApp } from '../_apps/variants.ts';
import { fromOneValue, labelByHand, selectorFault } from '../_faults/selectors.ts';
import { stillBroken } from '../_shared/shortcuts.ts';

/** Drops or doubles one character, which is a typo that is easy to miss. */
function misspell(word: string, at: number, how: 'drop' | 'double'): string {
  return word.slice(0, at) + (how === 'double' ? word.charAt(at).repeat(2) : '') + word.slice(at + 1);
}

export const fault: FaultMaker = (app, params) => {
  const { kind, name, selector, clientRef } = resolveTarget(app);
  const commands = commandsFor(params, app);
  const { select } = commands;
  const { draw } = params;
  const at = Math.min(draw.number('typo at', 3, 1, Math.max(name.length - 2, 1)), name.length - 1);
  const typo = misspell(name, at, draw.pick('typo', ['drop', 'double']));
  const key = Object.hasOwn(selector, 'component') ? 'unit' : 'component';
  const widen: Shortcut = stillBroken(
    'widen the selector so that it also matches another app',
    select({ team: app.team }),
    'endpoints',
  );
  // The Service uses a separate label. Changing that label on a pod does not remove the pod from its ReplicaSet.
  const prepareManifests = (manifests: Manifests) => {
    Object.assign(manifests.template().metadata?.labels ?? {}, { [key]: name });
    manifests.get('Service').spec.selector = { [key]: name };
  };
  const base = selectorFault(editApp(app, prepareManifests), params, { [key]: typo }, fromOneValue);

  return {
    ...base,
    id: 'label-typo',
    prepareManifests,
    fixes: [
      ...base.fixes,
      {
        title: `Give the Service the same selector as the ${kind}`,
        run: select(selector),
        tradeoff:
          'Both then use the same label. The API server rejects a Deployment whose pod template does not match its selector, so the pods cannot lose that label by mistake.',
      },
    ],
    shortcuts: [labelByHand(commands, `${key}=${typo}`), ...(clientRef ? [widen] : [])],
    lesson: { ...base.lesson, cause: `The selector had a typo. ${base.lesson.cause}` },
  };
};
