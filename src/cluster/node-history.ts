// The commands that players run on the node are kept there, in a file in the format of bash's history.
import { quote } from '../util/quote.ts';

export const historyFile = '/var/log/node-history';

export interface NodeCommand {
  at: string;
  command: string;
  /** The short name of the node. It is set only in a cluster that has several. */
  node?: string;
}

/**
 * Returns the arguments that run a command on the node and record it. With no command, they start a shell that records
 * what is typed or piped into it.
 */
export function recorded(command: string[]): string[] {
  const variables = `HISTFILE=${historyFile} HISTFILESIZE=-1 HISTTIMEFORMAT='%T ' PROMPT_COMMAND='history -a'`;
  // A full disk must not keep a player out.
  const script = `{ printf '#%s\\n%s\\n' "$(date +%s.%3N)" "$0" >>${historyFile}; } 2>/dev/null; export ${variables}; exec "$@"`;
  const shell = ['bash', '-o', 'history', '-O', 'histappend'];
  return ['sh', '-c', script, command.map(quote).join(' '), ...(command.length > 0 ? command : shell)];
}

export function parseHistory(text: string): NodeCommand[] {
  const [, ...parts] = text.split(/^#(\d{10}(?:\.\d+)?)$/m);
  return parts.flatMap((time, index) => {
    const command = parts[index + 1]?.trim();
    return index % 2 === 0 && command ? { at: new Date(Number(time) * 1000).toISOString(), command } : [];
  });
}
