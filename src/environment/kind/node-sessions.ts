import type { DrillDirectory } from '../../cluster/home.ts';
import { recorded } from '../../cluster/node-history.ts';
import { findNode } from '../../cluster/node-names.ts';
import { nodeNames, readCluster, terminalName } from '../../cluster/record.ts';
import type { Tools } from '../../cluster/tools.ts';
import { exit } from '../../util/problem.ts';
import { quote } from '../../util/quote.ts';
import type { NodeSessions } from '../sandbox.ts';
import { inTerminal, killSessions, newTag, spawnIn, tagged, terminalTo } from './exec.ts';

export function nodeSessions(directory: DrillDirectory, tools: Tools): NodeSessions {
  const nodes = () => nodeNames(directory, readCluster(directory)?.nodeCount);
  const asLine = (command: string[]) => recorded(command).map(quote).join(' ');
  return {
    openShell: async (size, name) => terminalTo(tools, findNode(nodes(), name), asLine([]), size),

    async run({ name, command, size, pipes, pid }) {
      const [node, tag] = [findNode(nodes(), name), newTag()];
      const whileAsked = (copy: string) =>
        spawnIn(tools, terminalName(directory), [
          ...['bash', '-c'],
          `${copy} & job=$!; while kill -0 $job && kill -0 ${pid}; do sleep 0.1; done; kill $job`,
        ]);
      const onNode = spawnIn(
        tools,
        node,
        size
          ? inTerminal(asLine(command), size, tag)
          : ['env', tagged(tag), 'sh', '-c', 'exec "$@" 2>&1', 'sh', ...recorded(command)],
      );
      const [input, output] = [whileAsked(`cat ${pipes}.in`), whileAsked(`cat <&0 >${pipes}.out`)];
      input.stdout.pipe(onNode.stdin);
      onNode.stdout.pipe(output.stdin);
      await output;
      // The output ends with the command, or when nobody reads it any more.
      if (!onNode.stdout.readableEnded) {
        await killSessions(tools, node, tag).catch(() => {});
        onNode.kill('SIGKILL');
      }
      input.kill('SIGKILL');
      return (await onNode).exitCode ?? exit.negative;
    },

    async endAll() {
      // A node that is stopped has no session.
      await Promise.allSettled(nodes().map((node) => killSessions(tools, node)));
    },
  };
}
