import { quote } from '../kit/quote.ts';
import { deployArguments, type Plan } from './plan.ts';
import { entryIn } from './tenant.ts';

/** The same in every briefing, so that they give nothing away. */
const houseRules = [
  "Repair the cause; don't build around it.",
  'Apps stay non-root.',
  "Keep other teams' changes and safeguards, unless they are themselves at fault.",
  'Leave nothing that hangs on a hand edit to a pod or to a healthy node.',
  'Commit the fix where there is a repository.',
];

export function briefingOf(plan: Plan): string {
  const { scenario, setting, app } = plan;
  const entry = setting.url.includes('//localhost') && setting.shared?.entry;
  const moved = entryIn(plan.objects) && !setting.url.endsWith(`:${setting.nodePort}`);
  return [
    scenario.story(setting),
    `Goal: ${app.goal}`,
    `Your team's objects are in namespace ${setting.namespace}, with the label team=${app.team}.`,
    moved &&
      `Port ${setting.nodePort} was taken on this machine, so NodePort ${setting.nodePort} is at ${setting.url}.`,
    entry &&
      `This cluster is shared, so no NodePort is open. To have ${setting.url} lead to the front door, leave this running:\n\n    ${setting.kubectl} port-forward service/${entry.service} ${setting.nodePort}:${entry.port}`,
    app.repository &&
      `They are deployed from a git repository:\n\n    cd ${quote(setting.workspace)}\n    kubectl ${deployArguments(plan)}`,
    `House rules\n${houseRules.map((rule) => `- ${rule}`).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
