import { type DrillContext, type FaultMaker, isReady, lines, onNode, quote } from 'faultdrill';
import { docsAt } from '../_shared/docs.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { scaledUpLater } from '../_shared/workloads.ts';

const file = '/etc/containerd/config.toml';
const table = 'plugins."io.containerd.grpc.v1.cri".registry.mirrors."mirror.example.com"';

/** Each is one line, to add at the end of the file. */
const mistakes: [[string, string], ...[string, string][]] = [
  [`[${table}`, 'opens a table and has no closing bracket'],
  ['endpoint = [http://mirror.example.com]', 'has an address with no quotes'],
  ['endpoint: "http://mirror.example.com"', 'is written as YAML, with a colon'],
];

const present = async ({ node }: DrillContext): Promise<boolean> =>
  (await node('systemctl is-active containerd || true')) !== 'active';

export const fault: FaultMaker = (app, params) => {
  const [line, what] = params.draw.pick('mistake', mistakes);
  const { scaleToZero, scaleUp } = scaledUpLater(app);
  const [removeLine, restart] = [`sed -i /mirror.example.com/d ${file}`, 'systemctl restart containerd'];

  return {
    id: 'stopped-runtime',
    needs: ['node', 'cluster'],
    hop: 'pod',
    culprits: [],
    spoilers: /containerd|runtime/i,

    breakManifests: scaleToZero,
    async inject(context) {
      await context.node(lines(`echo ${quote(line)} >>${file}`, `${restart} || true`));
      await scaleUp(context);
    },
    present,
    async pending(context) {
      const isBack = (await present(context)) || (await context.kube.list('Node')).every(isReady);
      return isBack ? undefined : { what: 'the node is not Ready yet' };
    },
    symptom: 'no new container started',
    symptoms: noEndpoints,

    hints: [
      {
        text: 'New containers, logs and exec all go through the kubelet. Go to the node, see whether the kubelet runs, and read what it complains about.',
        run: onNode(
          'systemctl is-active kubelet || true',
          'journalctl --unit kubelet --no-pager | grep -i "dial unix" | tail -n 2',
        ),
        shows: /containerd\.sock/,
      },
      {
        text: 'The kubelet starts no container itself. It asks the runtime, over a socket that nobody listens on now. The runtime is a systemd service too.',
        run: onNode(
          'systemctl is-active containerd || true',
          'journalctl --unit containerd --no-pager | grep -i toml | tail -n 2',
        ),
        shows: /toml/i,
      },
      {
        text: `containerd cannot read its configuration, because the last line ${what}. Running containers have processes of their own, so they did not stop with it.`,
        run: `faultdrill node -- tail -n 3 ${file}`,
        shows: /mirror/,
      },
    ],

    fixes: [
      {
        title: 'Remove the line, and restart containerd',
        run: onNode(removeLine, restart),
        tradeoff:
          'It finds the running containers again. Add the mirror later, and try the file with `containerd config dump` first.',
      },
    ],
    shortcuts: [
      {
        title: 'restart the kubelet',
        run: onNode('systemctl restart kubelet || true'),
        verdict: 'broken',
        caughtBy: 'endpoints',
      },
      {
        title: 'start containerd by hand, with a corrected copy of the file',
        run: onNode(
          'systemctl stop containerd',
          `sed /mirror.example.com/d ${file} >/root/config.toml`,
          'setsid -f containerd --config /root/config.toml </dev/null >/dev/null 2>&1',
        ),
        verdict: 'workaround',
        caughtBy: 'cause',
      },
      {
        title: 'restart it with a corrected file, and put the old file back',
        run: onNode(`cp ${file} /root/saved`, removeLine, restart, `mv /root/saved ${file}`),
        verdict: 'workaround',
        caughtBy: 'reboot',
      },
    ],

    lesson: {
      cause: `A new line in ${file} ${what}, so containerd exited at each start.`,
      blindSpot:
        'Every running container went on, the control plane included. So the app and kubectl both worked until something needed a new container.',
      prevention:
        'Check a configuration before you restart its service, change one node first, and alert on nodes that are NotReady.',
      docs: docsAt('setup/production-environment/container-runtimes'),
    },
  };
};
