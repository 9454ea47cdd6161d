// The program that stands in for `kubectl` in a fix. Its arguments are a way, a folder, and those of kubectl.
// A dry run shows what the command would change. The player's real kubectl then makes that change in the given way.

import { appendFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { toYaml } from '../../api/yaml.ts';
import { groupOf } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { messageOf } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import { changesFields, commandOf, readsInput } from './arguments.ts';
import { type Change, contentOf, hasChange, objectsIn, withChange, withLastApplied } from './change.ts';
import { filesIn, programCommand } from './files.ts';
import type { Way } from './ways.ts';

const [way, folder, ...typed] = process.argv.slice(2) as [Way, string, ...string[]];
const files = filesIn(folder);

const serverSide = ['--server-side', '--field-manager', 'on-call', '--force-conflicts'];
const commands = { apply: ['apply'], replace: ['replace'], 'server-side': ['apply', ...serverSide] };

async function run(): Promise<number> {
  if (!changesFields(typed)) return asTyped(typed);
  const input = readsInput(typed) ? await text(process.stdin) : undefined;
  const wanted = await dryRun(typed, input);
  // The command itself then says why it fails.
  if (wanted.length === 0) return asTyped(typed, input);
  const live = await Promise.all(wanted.map((object) => peek(['get', ...argumentsFor(object)])));
  // A new object has no YAML to edit.
  if (live.some(({ length }) => length === 0)) {
    const isServerSide = way === 'server-side' && commandOf(typed) === 'apply' && live.flat().length === 0;
    if (isServerSide) noteWay(way);
    return asTyped(isServerSide ? [...typed, ...serverSide] : typed, input);
  }
  const before = live.flat().map(contentOf);
  for (const [index, object] of wanted.entries()) {
    const change = { before: before[index], after: contentOf(object) };
    if (!isDeepStrictEqual(change.before, change.after)) noteWay(await make(object, change));
  }
  return 0;
}

/** `apply` and `replace` would record the whole spec of these as applied, and the next deploy could not remove its defaults. */
const immutableKinds = ['Pod', 'Job', 'PersistentVolumeClaim'];

async function make(object: KubeObject, change: Change): Promise<Way> {
  const fits = way === 'server-side' || !immutableKinds.includes(object.kind);
  // An apply does not remove a field that another manager owns. A person who sees that opens the editor.
  if (way !== 'edit' && fits && (await wouldWork(way, object, change))) return sendBack(way, object, change);
  await edit(object, change);
  // An edit is merged by key, so it cannot give a Service two ports with one number. Only `replace` can.
  return hasChange(await current(object), change) ? 'edit' : sendBack('replace', object, change);
}

const current = async (object: KubeObject): Promise<KubeObject | undefined> =>
  (await peek(['get', ...argumentsFor(object)]))[0];

async function wouldWork(how: keyof typeof commands, object: KubeObject, change: Change): Promise<boolean> {
  const edited = withChange((await current(object)) ?? object, change) as KubeObject;
  const metadata = { ...edited.metadata, resourceVersion: undefined };
  const [result] = await dryRun([...commands[how], '-f', '-'], toYaml({ ...edited, metadata }));
  return hasChange(result, change);
}

/** A controller may write the object between `get` and the write. A person then starts again, as the error tells them to. */
const mostConflicts = 8;

async function sendBack(how: keyof typeof commands, object: KubeObject, change: Change): Promise<Way> {
  for (let conflicts = 0; ; conflicts += 1) {
    const [printed] = objectsIn(await kubectl(['get', ...argumentsFor(object), '-o', 'yaml']));
    // A server-side apply by another manager would leave the old record.
    const edited = withLastApplied(withChange(printed, change) as KubeObject, object);
    try {
      await kubectl([...commands[how], '-f', '-'], { input: toYaml(edited) });
      return how;
    } catch (error) {
      if (conflicts >= mostConflicts || !messageOf(error).includes('the object has been modified')) throw error;
    }
  }
}

async function edit(object: KubeObject, change: Change): Promise<void> {
  writeFileSync(files.change, JSON.stringify(change));
  // kubectl gives the editor's command to the user's shell, which may not quote as sh does.
  const env = { KUBE_EDITOR: `${programCommand('editor')} ${quote(files.change)}`, SHELL: 'sh' };
  await kubectl(['edit', ...argumentsFor(object)], { env });
}

function argumentsFor(object: KubeObject): string[] {
  const { name, namespace } = object.metadata;
  const type = [object.kind, object.apiVersion.split('/').at(-1), groupOf(object)].join('.');
  return [`${type}/${name}`, ...(namespace ? ['--namespace', namespace] : [])];
}

const noteWay = (used: Way): void => appendFileSync(files.used, `${used}\n`);

/** Runs the player's kubectl, and returns what it printed. */
async function kubectl(
  args: string[],
  options: { input?: string; env?: Record<string, string> } = {},
): Promise<string> {
  const { failed, stdout, stderr } = await execa('kubectl', args, {
    ...options,
    reject: false,
    stripFinalNewline: false,
  });
  if (failed) throw new Error(`kubectl ${args.join(' ')}: ${stderr}`);
  return stdout;
}

async function asTyped(args: string[], input?: string): Promise<number> {
  const source = input === undefined ? ({ stdin: 'inherit' } as const) : { input };
  const { exitCode = 1 } = await execa('kubectl', args, {
    ...source,
    stdout: 'inherit',
    stderr: 'inherit',
    reject: false,
  });
  return exitCode;
}

/** The objects that a command prints, or none if it fails. It leaves nothing in the audit log. */
async function peek(args: string[], input?: string): Promise<KubeObject[]> {
  const printed = await kubectl([...args, '-o', 'yaml', '--kubeconfig', files.kubeconfig], { input }).catch(() => '');
  return objectsIn(printed);
}

const dryRun = (args: string[], input?: string): Promise<KubeObject[]> => peek([...args, '--dry-run=server'], input);

process.exitCode = await run().catch((error) => {
  console.error(messageOf(error));
  return 1;
});
