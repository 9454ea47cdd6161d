import { namespacesOf } from '../../api/namespaces.ts';
import { quote } from '../../util/quote.ts';
import { gatesOf } from './checks.ts';
import { entryIn } from './namespace.ts';
import { deployCommand, type Plan } from './plan.ts';

/** The same in every briefing, so that they do not point to the cause. */
export const houseRules = [
  'Fix the cause. Do not work around it.',
  'Apps gain no privileges, and keep their containers, volumes, limits and probes. What comes from a Secret stays there.',
  'Leave the cluster as safe and usable as you found it. A fix on the node must survive a reboot.',
  "Keep other teams' changes and safeguards, unless they are themselves at fault.",
  'Do not rely on a manual edit to a pod or to a healthy node.',
  'Keep the data as it is, and let nobody new reach it. Undo your other changes, unless they are harmless.',
  'Commit the fix where there is a repository.',
  'If you change what a running pod has read, `verify` starts a second pod. Where that is not safe, it replaces the pod.',
];

export function briefingOf(plan: Plan): string {
  const { scenario, params, app } = plan;
  const { nodes = [] } = params;
  const namespaces = namespacesOf(app, params);
  const entry = params.url.includes('//localhost') && params.shared?.entry;
  const moved = entryIn(plan.objects) && !params.url.endsWith(`:${params.nodePort}`);
  // Some faults leave the app's own goal met, and only a check of their own fails.
  const faultChecks = plan.faults
    .flatMap((fault) => [...gatesOf(fault), ...(fault.checks ?? [])])
    .filter(({ kind }) => kind === 'traffic');
  const furtherGoals = [...new Set(faultChecks.map(({ title }) => title))];
  return [
    scenario.story(params),
    `Goal: ${app.goal}${furtherGoals.length > 0 ? ` This must hold too: ${furtherGoals.join('. ')}.` : ''}`,
    app.ownsAll
      ? `The app is in ${namespaces.length > 1 ? 'namespaces' : 'namespace'} ${namespaces.toSorted().join(', ')}.`
      : `Your team's objects are in namespace ${params.namespace}, with the label team=${app.team}.`,
    moved && `Port ${params.nodePort} was taken on this machine, so NodePort ${params.nodePort} is at ${params.url}.`,
    entry &&
      `This cluster is shared, so no NodePort is open. To reach the app at ${params.url}, leave this running:\n\n    ${params.kubectl} port-forward service/${entry.service} ${params.nodePort}:${entry.port}`,
    app.repository &&
      `They are deployed from the branch main of a git repository:\n\n    cd ${quote(params.workspace)}\n    ${deployCommand(plan)}`,
    nodes.length > 1 &&
      `The cluster has ${nodes.length} nodes. \`faultdrill node --name NAME\` gives you a shell on one of them.`,
    ...plan.checks.map(({ disrupts }) => disrupts && `Once the other checks pass, \`verify\` will ${disrupts}.`),
    `House rules\n${houseRules.map((rule) => `- ${rule}`).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
