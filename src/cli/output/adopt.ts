import type { Adopted } from '../../adopt/adopt.ts';
import type { Source } from '../../adopt/source.ts';
import { groupBy } from '../../util/group.ts';
import { counted } from '../../util/text.ts';
import { prose } from './print.ts';

export const rightsWarning = (type: Source['type']): string =>
  `${type === 'helm' ? 'The chart is rendered and deployed' : 'The manifests are deployed'} with your rights: as the administrator of a kind cluster, whose node is a privileged container on this machine. The app can reach whatever that node can. Adopt only what you trust, and give it no production credentials.`;

export function adoptedText(name: string, { scenarios, skipped }: Adopted): string {
  const groups = groupBy(skipped, ({ reason }) => reason);
  const lines = [...groups].map(([reason, all]) => {
    const listed = (values: string[]) => [...new Set(values)].join(', ');
    const faults = listed(all.map(({ fault }) => fault)).replace('*', 'Every fault');
    return reason.includes('--limit')
      ? `- ${counted(all.length, 'more fault')} could be tried. Run the command again with a higher --limit, or with none.`
      : `- ${faults} on ${listed(all.map(({ target }) => target))}. ${reason}`;
  });
  const next = `${name}/faultdrill.yaml says what healthy means, and you can edit it. ${name}/manifests.yaml may have the values of Secrets, so look at it before you share the folder.\n\n    faultdrill list --scenarios .\n    faultdrill play ${name}-mystery --scenarios .`;
  return prose(
    [
      ...(lines.length > 0 ? [`\nLeft out\n${lines.join('\n')}`] : []),
      scenarios.length > 0
        ? `\n${name} has ${counted(scenarios.length, 'scenario')}, and a mystery. ${next}`
        : `\nNo fault was kept for ${name}.`,
    ].join('\n'),
  );
}
