// What the player has run in pods and on nodes. No object shows what that has changed.
import type { AuditEntry } from '../../cluster/audit.ts';
import type { NodeCommand } from '../../cluster/node-history.ts';
import { quote } from '../../util/quote.ts';
import type { Played } from '../changes/played.ts';
import { isWrite } from '../changes/played.ts';

export interface PodCommand {
  at: string;
  namespace?: string;
  pod?: string;
  /** It is empty for `kubectl attach`. */
  words: string[];
}

export function podCommandsIn(requests: AuditEntry[]): PodCommand[] {
  return requests
    .filter(({ objectRef }) => ['exec', 'attach'].includes(objectRef?.subresource ?? ''))
    .map(({ requestURI, requestReceivedTimestamp: at, objectRef }) => {
      const words = new URLSearchParams(requestURI.replace(/^[^?]*/, '')).getAll('command');
      return { at, namespace: objectRef?.namespace, pod: objectRef?.name, words };
    });
}

const readers =
  /^(cat|ls|head|tail|grep|wc|stat|df|du|ps|pgrep|id|whoami|hostname|pwd|env|printenv|echo|sort|cut|ss|netstat|dig|nslookup|getent|ping|pg_isready|journalctl|iptables-save|findmnt|free|uptime|true|exit)$/;

/** The first words of other commands that change nothing. */
const readingCommands = [
  /^systemctl (status|cat|show|is-\w+|list-\S+)\b/,
  /^crictl (ps|pods|logs|images|inspect\w*|info)\b/,
  /^iptables( -t \w+| -[nvw]+)* -[nv]*[LS]/,
  /^curl (?!.*(-[a-zA-Z]*[oOdTX]|--(output|data|request|upload)))/,
  /^nginx -[tTvV]$/,
  /^find (?!.*-(delete|exec|ok|fprint|fls))/,
  /^redis-cli (ping|info|get|keys|role|config get)\b/i,
];

/** Whether a command line is known to change nothing. A shell in which the player typed is not. */
export function onlyReads(line: string): boolean {
  const script = /^(?:\S*\/)?(?:ba)?sh -\w*c '(.*)'$/s.exec(line)?.[1];
  if (script !== undefined) return onlyReads(script.replaceAll("'\\''", "'"));
  const query = /^psql\b[^'"]* -\w*c (['"])(.*)\1[^'"]*$/s.exec(line)?.[2];
  if (line.startsWith('psql') && (line.match(/ (-\w*[cf]|--(command|file))\b/g) ?? []).length > 1) return false;
  if (query !== undefined)
    return (
      /^\s*(select|show|table|\\[dl]\w*|copy (\w[^;]*|\(select[^;]*) to stdout)\b[^;]*;?\s*$/i.test(query) &&
      !/\b(into|setval|pg_\w+\()/i.test(query)
    );
  const commands = line.replace(/2>(&1|\/dev\/null)/g, '').split(/\s*(?:\|\||&&|[|;&\n])\s*/);
  const reads = (command: string) =>
    (readers.test(command.split(' ')[0] ?? '') && !/^env \S|^sort.* (-\w*o|--output)/.test(command)) ||
    readingCommands.some((pattern) => pattern.test(command));
  return !/>|\$\(|`/.test(commands.join()) && commands.every((command) => reads(command.trim()));
}

export const lineOf = ({ words }: Pick<PodCommand, 'words'>): string => words.map(quote).join(' ');

/** The commands in pods that may have changed something. */
export const changesInPods = ({ requests = [] }: Pick<Played, 'requests'>): PodCommand[] =>
  podCommandsIn(requests).filter((command) => !onlyReads(lineOf(command)));

export const changesOnNodes = ({ nodeCommands }: Pick<Played, 'nodeCommands'>): NodeCommand[] =>
  nodeCommands.filter(({ command }) => !onlyReads(command));

/** The requests with which the player created a pod, or something that creates pods. */
export const createdPods = ({ requests = [] }: Pick<Played, 'requests'>): AuditEntry[] =>
  requests.filter(
    (request) =>
      isWrite(request) &&
      JSON.stringify(request.requestObject ?? '').includes('"containers"') &&
      request.verb === 'create',
  );
