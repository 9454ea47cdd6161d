// Keeps the player's commands beside the drill until they are copied into its log, where secrets are hidden.

import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { DrillDirectory } from '../../cluster/home.ts';
import { quote } from '../../util/quote.ts';
import { hidden } from '../changes/secrets.ts';
import type { Command } from '../store/command.ts';
import { isCompletion } from '../store/command.ts';
import { readOutage } from '../store/outage.ts';
import type { Clue } from './clues.ts';
import { holds } from './clues.ts';
import type { Typed } from './transcript.ts';
import { Transcript } from './transcript.ts';

const spoolOf = (directory: DrillDirectory): string => join(directory.path, 'commands');

/** A loop must not fill the disk or the log. */
export const mostCommands = 5000;
const longestLine = 2000;

/** These show the fault because the player has asked for help, and not because they have found it. */
const isHelp = (line: string): boolean => /^(faultdrill )?(hint|brief|verify|solve|debrief)\b/.test(line);

/** What is encoded by hand is a value for a Secret, even if no Secret has it yet. */
const withoutEncoded = (line: string): string =>
  line.replace(/\b(echo|printf) [^|;&]+(?=\| *base64(?! +(-d|-D|--decode)))/g, `$1 ${hidden} `);

/** Only this is kept of the output: when it first held the value of each fault. */
export function judged({ at, endedAt, line, output, isCut }: Typed, clues: Record<string, Clue[]> = {}): Command {
  const parts =
    isHelp(line) || isCompletion({ line })
      ? []
      : output.map((part) => ({ ...part, text: stripVTControlCharacters(part.text) }));
  const shown = Object.entries(clues).flatMap(([fault, own]) => {
    const index = parts.findIndex(({ text }) => own.some((clue) => holds(text, line, clue)));
    return index < 0 ? [] : [[fault, index === 0 ? at : parts[index]?.at]];
  });
  return {
    at,
    endedAt,
    line: withoutEncoded(line.slice(0, longestLine)),
    shown: Object.fromEntries(shown),
    ...(isCut && { isCut }),
  };
}

/** Returns a transcript for a terminal of the drill. A failure to record must not disturb the player's shell. */
export function transcriptFor(directory: DrillDirectory): Transcript {
  let count = 0;
  return new Transcript((typed) => {
    try {
      if (++count > mostCommands) return;
      const command = judged(typed, readOutage(directory)?.clues);
      mkdirSync(spoolOf(directory), { recursive: true, mode: 0o700 });
      writeFileSync(join(spoolOf(directory), `${randomUUID()}.json`), JSON.stringify({ format: 1, ...command }));
    } catch {}
  });
}

/** It is set in a terminal that has a transcript. */
export const transcribedVariable = 'FAULTDRILL_TRANSCRIBED';

/**
 * The lines for kubectl's wrapper. Outside a terminal with a transcript, they keep a copy of what a read prints. The
 * first file's time is the command's start, and the last one's its end.
 */
export const runAndRecord = (directory: DrillDirectory, kubectl: string): string => `case " $* " in
  ' __complete'*) ;;
  *' -w '*|*' --watch'*|*' --follow'*|*' logs '*'-f '*|*' -i '*|*' -t '*|*' -it '*|*' -ti '*|*' --stdin'*|*' --tty'*) exec ${kubectl} "$@" ;;
  *' get '*|*' describe '*|*' logs '*|*' events '*|*' exec '*|*' history '*) [ -z "$${transcribedVariable}" ] || exec ${kubectl} "$@" ;;
  *) exec ${kubectl} "$@" ;;
esac
file=${quote(spoolOf(directory))}/$$-$(date +%s)
{ mkdir -p -m 700 "\${file%/*}" && printf '%s\\0' "$@" >"$file.args"; } 2>/dev/null || exec ${kubectl} "$@"
exec 3>&1
status=$({ { ${kubectl} "$@" 3>&- 4>&-; echo $? >&4; } | tee "$file.out" >&3 2>/dev/null; } 4>&1)
: 2>/dev/null >"$file.end"
exit "\${status:-130}"
`;

function wrapped(path: string, clues?: Record<string, Clue[]>): Command {
  const [at = '', endedAt = ''] = ['args', 'end'].map((end) => statSync(`${path}.${end}`).mtime.toISOString());
  const line = ['kubectl', ...readFileSync(`${path}.args`, 'utf8').split('\0').slice(0, -1).map(quote)].join(' ');
  return judged({ at, endedAt, line, output: [{ at, text: readFileSync(`${path}.out`, 'utf8') }] }, clues);
}

/** Removes the commands that have ended from the spool, and returns them, oldest first. */
export function takeCommands(directory: DrillDirectory): Command[] {
  const [folder, clues] = [spoolOf(directory), readOutage(directory)?.clues];
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /\.(json|end)$/.test(name)) : [];
  const commands = names.flatMap((name): Command[] => {
    const path = join(folder, name.replace(/\.\w+$/, ''));
    try {
      if (name.endsWith('.end')) return [wrapped(path, clues)];
      const { format: _format, ...command } = JSON.parse(readFileSync(`${path}.json`, 'utf8'));
      return [command];
    } catch {
      // Another command has taken it, or the disk was full.
      return [];
    } finally {
      for (const end of ['json', 'args', 'out', 'end']) rmSync(`${path}.${end}`, { force: true });
    }
  });
  return commands.sort((a, b) => a.at.localeCompare(b.at));
}

export const emptySpool = (directory: DrillDirectory): Promise<void> =>
  rm(spoolOf(directory), { recursive: true, force: true });
