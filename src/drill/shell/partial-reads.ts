// `kubectl get -o name` and `-o yaml` send the same request, so the audit log cannot say what a player saw. The drill's
// kubectl therefore notes each `get` that chooses what to print, and marks its requests with the number of its process.
// The mark is a request timeout of a day and that many milliseconds, because the audit log shows no header of a request.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AuditEntry } from '../../cluster/audit.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import { quote } from '../../util/quote.ts';

export const partialReadsFile = (directory: DrillDirectory): string => join(directory.path, 'partial-reads');

/** The lines for kubectl's wrapper. */
export const notePartialRead = (directory: DrillDirectory): string => `case " $* " in
*' -- '*|' __complete'*|*--request-timeout*) ;;
*' get '*)
  case " $* " in *jsonpath*|*custom-columns*|*template*|*--show-labels*|*[\\ =o]name\\ *|*[\\ =o]wide\\ *)
    { printf '%s %s\\0' $$ "$*" >>${quote(partialReadsFile(directory))}; } 2>/dev/null
    set -- "$@" --request-timeout=24h$$ms ;;
  esac ;;
esac
`;

/** Returns a function that finds the arguments of the `get` that sent a request. */
export function partialReads(directory: DrillDirectory): (entry: AuditEntry) => string | undefined {
  const file = partialReadsFile(directory);
  const notes = existsSync(file) ? readFileSync(file, 'utf8').split('\0') : [];
  const byProcess = new Map(notes.map((note) => [Number.parseInt(note, 10), note.slice(note.indexOf(' ') + 1, 500)]));
  return ({ requestURI }) => {
    const [, hours, minutes, seconds] = /[?&]timeout=(\d+)h(\d+)m([\d.]+)s/.exec(requestURI)?.map(Number) ?? [];
    return byProcess.get(Math.round((((hours ?? 0) - 24) * 3600 + (minutes ?? 0) * 60 + (seconds ?? 0)) * 1000));
  };
}
