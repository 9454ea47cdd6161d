// "Save as a scenario": writes a break as a folder that `play` and `prove` can take.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { objectOf } from '../../debrief/describe.ts';
import { namedSecretsIn } from '../../drill/changes/secrets.ts';
import { activityOf } from '../../drill/store/activity.ts';
import { type DrillEvent, eventsOf, sinceReady } from '../../drill/store/events.ts';
import { privateName, privatePrefix, writePrivate } from '../../secrets/private-file.ts';
import { quote } from '../../util/quote.ts';
import { notAllowed } from '../not-allowed.ts';
import type { Team } from '../team/team.ts';
import type { CapturedBreak, Shareable } from './capture.ts';
import type { Duel } from './duel.ts';

export interface SavedScenario {
  id: string;
  folder: string;
  /** Sentences about what the scenario lacks. */
  notCaptured: string[];
  /** The command that shows whether the scenario works. */
  prove: string;
}

/** What the breakers did that no object shows. */
export function notCaptured(events: DrillEvent[], { breaks }: CapturedBreak): string[] {
  const played = sinceReady(events);
  const onNode = eventsOf(played, 'node').map(({ entry }) => entry.command);
  const activities = eventsOf(played, 'api').flatMap(({ entry }) => activityOf(entry) ?? []);
  const inPods = activities.filter(({ subresource }) =>
    ['exec', 'attach', 'ephemeralcontainers'].includes(subresource ?? ''),
  );
  const onOwned = activities.filter(
    ({ effect, verb, resource }) =>
      effect === 'change' &&
      ['patch', 'update'].includes(verb) &&
      ['pods', 'replicasets', 'endpointslices'].includes(resource),
  );
  const listed = (what: string, items: string[]) =>
    items.length > 0 ? `${what}: ${[...new Set(items)].slice(0, 20).join('; ')}` : [];
  const isAudited = eventsOf(played, 'ready')[0]?.audited !== null;
  return [
    listed('Commands on the node', onNode),
    listed('Whatever was run inside pods', inPods.map(objectOf)),
    listed('Edits to objects that a controller owns', onOwned.map(objectOf)),
    isAudited ? [] : 'A shared cluster has no audit log, so anything that was done to a pod or inside it is unknown.',
    breaks.length > 1 ? 'The order and the timing of the changes.' : [],
  ].flat();
}

/** A template literal for a command, with the names of this cluster replaced by those of the next. */
export function sourceOf(command: string, { namespace, images, nodes = [] }: CapturedBreak): string {
  const names = new Map([
    ['\r', '\\r'],
    [`kubectl -n ${namespace} `, `\${params.kubectl} `],
    [`namespace: ${namespace}\n`, `namespace: \${params.namespace}\n`],
    ...nodes.map((name, index) => [name, `\${params.nodes?.[${index}]}`] as const),
    ...Object.entries(images).map(([role, name]) => [name, `\${params.images.${role}}`] as const),
  ]);
  const escaped = [...names.keys()].sort((a, b) => b.length - a.length).map((name) => name.replace(/[^\w\s]/g, '\\$&'));
  const special = new RegExp([...escaped, '[\\\\`]', '\\$(?=\\{)'].join('|'), 'g');
  return `\`${command.replace(special, (found) => names.get(found) ?? `\\${found}`)}\``;
}

/** If the event's record does not say what may be shared, no command that speaks of a secret is. */
function shareableOf(captured: CapturedBreak): Shareable {
  if (captured.shareable) return captured.shareable;
  const own = [...captured.breaks, ...captured.mends].filter(
    (command) => /secret/i.test(command) || namedSecretsIn(command).length > 0,
  );
  const shared = (command: string) =>
    own.includes(command) ? `${privatePrefix}${own.indexOf(command)}-command` : command;
  const texts = Object.fromEntries(own.map((command) => [shared(command), command]));
  return { ...captured, breaks: captured.breaks.map(shared), mends: captured.mends.map(shared), texts };
}

export function scenarioSource(id: string, duel: Duel, captured: CapturedBreak, missing: string[]): string {
  const { failingCheck, culprits, needs } = captured;
  const { page, hints, cause, breaks, mends, texts } = shareableOf(captured);
  const { name: app, folder } = duel.app;
  const fields = {
    id,
    title: `${app} is failing`,
    app,
    folder,
    seed: duel.seed,
    page,
    hints,
    cause,
    failingCheck,
    culprits,
    needs,
  };
  const commands = (name: string, list: string[]) =>
    `  ${name}: (params) => [\n${list.map((command) => `    ${sourceOf(command, captured)},\n`).join('')}  ],`;
  return [
    '// A break from a duel. Give it a title that names only the symptom, and edit whatever else you like.',
    ...missing.map((sentence) => `// Not captured: ${sentence.replace(/[\n\r\u2028\u2029]+/g, ' ')}`),
    "import { recordedBreak } from 'faultdrill';\n",
    'export default recordedBreak({',
    ...Object.entries(fields).flatMap(([key, value]) =>
      value === undefined ? [] : `  ${key}: ${JSON.stringify(value)},`,
    ),
    ...(Object.keys(texts).length > 0 ? [`  privateFile: new URL('${privateName}', import.meta.url),`] : []),
    commands('breaks', breaks),
    commands('mends', mends),
    '});\n',
  ].join('\n');
}

/** It writes a new folder in `parent`, and never replaces one. */
export async function saveAsScenario(duel: Duel, breakers: Team, parent: string): Promise<SavedScenario> {
  const { record } = breakers;
  const captured = duel.breakOf(record);
  if (!captured) throw notAllowed('This round ended before the break was given to its fixers.');
  const events = captured.whyDrawn ? [] : (breakers.logNamed(duel.attemptOf(record, 'break').log)?.read() ?? []);
  const missing = notCaptured(events, captured);
  if (captured.culprits.length === 0)
    throw notAllowed(
      'This break changed no object, so there is nothing to save.',
      `Not captured: ${missing.join(' ')}`,
    );

  const words =
    `${duel.app.name}-by-${record.name}`
      .normalize('NFKD')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const stem = words.join('-').slice(0, 55).replace(/-$/, '');
  let id = stem;
  for (let number = 2; existsSync(join(parent, id)); number += 1) id = `${stem}-${number}`;
  const folder = join(parent, id);
  await mkdir(folder);
  const { texts } = shareableOf(captured);
  if (Object.keys(texts).length > 0) await writePrivate(folder, { texts });
  await writeFile(join(folder, 'scenario.ts'), scenarioSource(id, duel, captured, missing));
  return { id, folder, notCaptured: missing, prove: `faultdrill prove ${id} --scenarios ${quote(folder)}` };
}
