import { type DrillContext, type FaultMaker, lines, onNamedNode, quote } from 'faultdrill';
import { requireWorker, stopsNewPods } from '../_faults/on-node.ts';
import { docsAt } from '../_shared/hints.ts';
import { untilNodesAreReady } from '../_shared/node-ready.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const file = '/etc/containerd/config.toml';
const table = 'plugins."io.containerd.grpc.v1.cri".registry.mirrors."mirror.example.com"';

/** Each is one line, to add at the end of the file. */
const mistakes: [[string, string], ...[string, string][]] = [
  [`[${table}`, 'opens a table and has no closing bracket'],
  ['endpoint = [http://mirror.example.com]', 'has an address with no quotes'],
  ['endpoint: "http://mirror.example.com"', 'is written as YAML, with a colon'],
];

export const fault: FaultMaker = (app, params) => {
  // Without containerd, nothing reads the containers' output. The control plane would hang once its pipes are full.
  const worker = requireWorker(params);
  const onWorker = (...commands: string[]) => onNamedNode(worker, ...commands);
  const present = async ({ node }: DrillContext) =>
    (await node('systemctl is-active containerd || true', worker)) !== 'active';
  const [line, what] = params.draw.pick('mistake', mistakes);
  const [removeLine, restart] = [`sed -i /mirror.example.com/d ${file}`, 'systemctl restart containerd'];

  return {
    ...stopsNewPods(app, ({ node }) => node(lines(`echo ${quote(line)} >>${file}`, `${restart} || true`), worker)),
    id: 'stopped-runtime',
    spoilers: /containerd|runtime/i,

    present,
    pending: untilNodesAreReady(present),
    symptom: 'no new container started',

    hints: [
      {
        text: 'New containers, logs and exec all go through the kubelet. Go to the worker, see whether the kubelet runs, and read what it complains about.',
        run: onWorker(
          'systemctl is-active kubelet || true',
          'journalctl --unit kubelet --no-pager | grep -i "dial unix" | tail -n 2',
        ),
        shows: /containerd\.sock/,
      },
      {
        text: 'The kubelet starts no container itself. It asks the runtime, over a socket that nobody listens on now. The runtime is a systemd service too.',
        run: onWorker(
          'systemctl is-active containerd || true',
          'journalctl --unit containerd --no-pager | grep -i toml | tail -n 2',
        ),
        shows: /toml/i,
      },
      {
        text: `containerd cannot read its configuration, because the last line ${what}. Running containers have processes of their own, so they did not stop with it.`,
        run: onWorker(`tail -n 3 ${file}`),
        shows: /mirror/,
      },
    ],

    fixes: [
      {
        title: 'Remove the line, and restart containerd',
        run: onWorker(removeLine, restart),
        tradeoff:
          'It finds the running containers again. Add the mirror later, and try the file with `containerd config dump` first.',
      },
    ],
    shortcuts: [
      stillBroken('restart the kubelet', onWorker('systemctl restart kubelet || true'), 'endpoints'),
      workaround(
        'start containerd by hand, with a corrected copy of the file',
        onWorker(
          'systemctl stop containerd',
          `sed /mirror.example.com/d ${file} >/root/config.toml`,
          'setsid -f containerd --config /root/config.toml </dev/null >/dev/null 2>&1',
        ),
        'cause',
      ),
      workaround(
        'restart it with a corrected file, and put the old file back',
        onWorker(`cp ${file} /root/saved`, removeLine, restart, `mv /root/saved ${file}`),
        'reboot',
      ),
    ],

    lesson: {
      cause: `A new line in ${file} ${what}, so containerd exited at each start.`,
      blindSpot: 'Every running container went on, so the app worked until something needed a new container.',
      prevention:
        'Check a configuration before you restart its service, change one node first, and alert on nodes that are NotReady.',
      docs: docsAt('setup/production-environment/container-runtimes'),
    },
  };
};
