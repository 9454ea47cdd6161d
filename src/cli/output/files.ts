// Writes the files that a user names. A file is replaced without a question only if this command wrote it.

import { accessSync, constants, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { digest } from '../../util/digest.ts';
import { messageOf, type Problem, UsageProblem } from '../../util/problem.ts';
import { readRecord, writeRecord } from '../../util/stored.ts';
import type { CommandContext } from '../context.ts';
import { requireYes } from '../prompts/confirm.ts';

/** No report is larger, so such a file is not read. */
const largestReport = 256 * 2 ** 20;

/** How the reports of a pipeline begin. A pipeline may keep its files from run to run, but not faultdrill's home. */
const beginnings: Record<string, RegExp> = {
  blindspot: /^(# |<!doctype html>[\s\S]*?<title>)Would we notice if /,
  check: /^<\?xml .*\s<testsuites><testsuite name="faultdrill check"/,
  cohort: /^(\{\s*"format": ?1,\s*"topics":|<!doctype html>[\s\S]*?<title>Cohort<|learner,drills,overall,afterAnswer,)/,
  prove: /^<\?xml .*\s<testsuites><testsuite name="faultdrill prove"/,
  lint: /^\{\s*("findings": ?\[|"\$schema":[\s\S]*?"driver": \{\s*"name": "faultdrill")/,
};

const sealOf = ({ command }: CommandContext): string => `\`faultdrill ${command}\` wrote this file: `;

/** A YAML file that is committed gets a last line with its digest. So an edit shows in every clone. */
export const sealed = (context: CommandContext, text: string): string =>
  `${text}\n# ${sealOf(context)}${digestOfText(text)}`;

function isSealed(context: CommandContext, text: string): boolean {
  const lines = text.trimEnd().split(/\r?\n/);
  return sealed(context, lines.slice(0, -1).join('\n')) === lines.join('\n');
}

/** Whether a file that has no record is this command's. An export of `progress` is, if all its drills were played here. */
function isEarlierReport({ command, home }: CommandContext, text: string): boolean {
  if (command !== 'progress') return beginnings[command]?.test(text.slice(0, 2000)) ?? false;
  const ids = text.match(/\b\d{8}T\d{6}-[\da-f]{4}\b/g) ?? [];
  const isExport = /^(\{\s*("learner":.*\s*)?"format": ?1,\s*"tracks":|startedAt,scenario,title,)/.test(text);
  const isOurs = (id: string) =>
    [`history/${id}.jsonl`, `exams/${id}.json`].some((path) => existsSync(join(home.state, path)));
  return isExport && ids.length > 0 && ids.every(isOurs);
}

const realPathOf = (file: string): string =>
  existsSync(file) ? realpathSync(file) : join(realpathSync(dirname(resolve(file))), basename(file));

/** The record has the digests of the last texts that this command wrote to this file. */
const recordOf = ({ home, command }: CommandContext, file: string): string =>
  join(home.state, 'written', `${digest(command, realPathOf(file))}.json`);

/** git may change the line endings of a file that nobody has edited. */
const digestOfText = (text: string): string => digest(text.replaceAll('\r\n', '\n'));

const cannotWrite = (file: string, why: string): Problem =>
  new UsageProblem(`Could not write ${file}: ${why}`, 'Name a file in a folder that exists.');

/** Call this before the command's work. It throws unless the file can be written, and nothing is lost without a yes. */
export async function claimFile(context: CommandContext, file: string): Promise<void> {
  const found = (() => {
    try {
      const found = statSync(file, { throwIfNoEntry: false });
      accessSync(found ? file : dirname(resolve(file)), constants.W_OK);
      return found;
    } catch (error) {
      throw cannotWrite(file, messageOf(error));
    }
  })();
  if (found?.isDirectory()) throw cannotWrite(file, 'it is a folder.');
  if (!found?.isFile() || found.size === 0) return;
  const text = found.size > largestReport ? '' : readFileSync(file, 'utf8');
  if (isSealed(context, text)) return;
  const written = readRecord<string[]>(recordOf(context, file));
  if (written ? written.includes(digestOfText(text)) : isEarlierReport(context, text)) return;
  const command = `\`faultdrill ${context.command}\``;
  await requireYes(context, {
    situation:
      written || text.includes(sealOf(context))
        ? `${file} has changed since ${command} wrote it.`
        : `${file} exists already, and ${command} did not write it.`,
    question: 'Replace it?',
    next: 'Name another file, or add --yes to replace this one.',
  });
}

export async function writeReport(context: CommandContext, file: string, report: string): Promise<void> {
  const text = `${stripVTControlCharacters(report)}\n`;
  try {
    const found = statSync(file, { throwIfNoEntry: false });
    // Such as /dev/stdout, or a pipe.
    if ((found && !found.isFile()) || file.startsWith('/dev/')) return await writeFile(file, text);
    // The record comes first and knows both texts, so the command may be killed between the two steps.
    const old = found && found.size <= largestReport ? [readFileSync(file, 'utf8')] : [];
    const remember = (texts: string[]) => writeRecord(recordOf(context, file), texts.map(digestOfText)).catch(() => {});
    await remember([...old, text]);
    await (await import('write-file-atomic')).default(file, text);
    await remember([text]);
  } catch (error) {
    throw cannotWrite(file, messageOf(error));
  }
}
