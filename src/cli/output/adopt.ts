import type { Adopted } from '../../adopt/adopt.ts';
import type { Blocked } from '../../adopt/blocked.ts';
import type { Source } from '../../adopt/source.ts';
import { groupBy } from '../../util/group.ts';
import { counted } from '../../util/text.ts';
import { prose } from './print.ts';

export const rightsWarning = (type: Source['type'], allowNetwork = false): string =>
  `${type === 'helm' ? 'The chart is rendered and deployed' : 'The manifests are deployed'} with your rights: as the administrator of a kind cluster, whose node is a privileged container on this machine. ${allowNetwork ? 'The app can reach whatever that node can, and its Jobs really run.' : 'Its pods get no way out to your network.'} Adopt only what you trust.`;

const mostShown = 20;

export function blockedText(blocked: Blocked[]): string {
  const lines = [...groupBy(blocked, ({ workload }) => workload ?? 'A pod that has ended')].map(([workload, all]) => {
    const addresses = all.slice(0, mostShown).map(({ address }) => address);
    return `- ${workload} tried to reach ${addresses.join(', ')}${all.length > mostShown ? ` and ${all.length - mostShown} more` : ''}.`;
  });
  return `The app has no way out of the cluster, so this was blocked:\n${lines.join('\n')}\nIf it needs those, give the app its own under \`add\` in faultdrill.yaml, name the workload under \`leaveOut\`, or add --allow-network.`;
}

export function adoptedText(name: string, { scenarios, skipped }: Adopted): string {
  const groups = groupBy(skipped, ({ reason }) => reason);
  const lines = [...groups].map(([reason, all]) => {
    const listed = (values: string[]) => [...new Set(values)].join(', ');
    const faults = listed(all.map(({ fault }) => fault)).replace('*', 'Every fault');
    return all[0]?.untried
      ? `- ${counted(all.length, 'more fault')} could be tried. Run the command again with a higher --limit, or with none.`
      : `- ${faults} on ${listed(all.map(({ target }) => target))}. ${reason}`;
  });
  const next = `${name}/faultdrill.yaml says what healthy means, and you can edit it. You can commit the folder. Only private.json may have a real secret, and git ignores that.\n\n    faultdrill list --scenarios .\n    faultdrill play ${name}-mystery --scenarios .`;
  return prose(
    [
      ...(lines.length > 0 ? [`\nLeft out\n${lines.join('\n')}`] : []),
      scenarios.length > 0
        ? `\n${name} has ${counted(scenarios.length, 'scenario')}, and a mystery. ${next}`
        : `\nNo fault was kept for ${name}.`,
    ].join('\n'),
  );
}
