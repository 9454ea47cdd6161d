import { commandsFor, type FaultMaker, lines, quote, requires } from 'faultdrill';
import { editConfigMap, editNginx, liveNginxConfig } from '../_apps/bookshop/nginx.ts';
import { crashLogs, docsAt, podList } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { noEndpoints } from '../_shared/symptoms.ts';

/** Each is a line that someone added or changed, after the line `after`. */
const mistakes = [
  {
    after: 'proxy_connect_timeout 2s;',
    wrong: 'proxy_send_timout 10s;',
    right: 'proxy_send_timeout 10s;',
    says: 'unknown directive',
  },
  {
    after: 'listen 8080;',
    wrong: 'client_max_body_size 2mb;',
    right: 'client_max_body_size 2m;',
    says: 'invalid value',
  },
  { after: 'worker_connections 512;', wrong: 'multi_accept on', right: 'multi_accept on;', says: 'unexpected "}"' },
  { after: 'access_log off;', wrong: 'server_tokens false;', right: 'server_tokens off;', says: 'invalid value' },
] as const;

export const fault: FaultMaker = (app, params) => {
  requires(app.target.name === 'web', "the bookshop's nginx as the target");
  const { kubectl, pods, patchContainer, restart } = commandsFor(params, app);
  const { after, wrong, right, says } = params.draw.pick<(typeof mistakes)[number]>('mistake', mistakes);
  const indent = healthyManifests(app)
    .get('ConfigMap', 'web-nginx')
    .data?.['nginx.conf']?.split('\n')
    .find((line) => line.endsWith(after))
    ?.replace(after, '');
  const edit = (script: string) => editConfigMap(params, 'web-nginx', script);
  const correction = `s/${wrong}$/${right}/`;

  return {
    id: 'nginx-config-error',
    hop: 'process',
    culprits: [{ kind: 'ConfigMap', name: 'web-nginx' }],
    spoilers: /nginx\.conf|directive/i,

    prepareManifests: (manifests) => editNginx(manifests, after, `${after}\n${indent}${right}`),
    breakManifests: (manifests) => editNginx(manifests, right, wrong),
    present: async (context) => new RegExp(`^\\s*${wrong}\\s*$`, 'm').test(await liveNginxConfig(context)),
    symptom: 'the pods exited as soon as they started',
    symptoms: noEndpoints,

    hints: [
      {
        text: 'Even the home page is down, and nginx serves that by itself. So begin with the web pod.',
        ...podList(app, params, /CrashLoopBackOff|Error/),
      },
      {
        text: 'The container starts and exits, and the kubelet waits longer before each new attempt. A program that exits by itself usually says why.',
        run: crashLogs(params, pods),
        shows: new RegExp(says),
      },
      {
        text: `The line \`${wrong}\` in nginx.conf is not valid. The file comes from a ConfigMap, so that is the place to correct it. nginx reads the file only when it starts, which is why last week's edit did no harm until the restart.`,
        run: `${kubectl} get configmap web-nginx -o jsonpath='{.data.nginx\\.conf}' | grep -n -B 2 -A 2 ${quote(wrong)}`,
        shows: new RegExp(wrong),
      },
    ],

    fixes: [
      {
        title: 'Correct the line in the ConfigMap, and replace the pod',
        run: lines(edit(correction), restart()),
        tradeoff:
          'It keeps what the edit was for. Without the restart, the pod would recover at its next attempt, which can be minutes away.',
      },
      {
        title: 'Remove the line, and replace the pod',
        run: lines(edit(`/^ *${wrong}$/d`), restart()),
        tradeoff: 'It is the quickest way when you do not know the right spelling, but the setting is lost.',
      },
    ],
    shortcuts: [
      stillBroken(
        'edit the file in the pod',
        `${kubectl} exec deployment/web -- sed -i ${quote(correction)} /etc/nginx/nginx.conf || true`,
        'endpoints',
      ),
      workaround(
        'let the pod correct a copy of the file at each start',
        patchContainer({
          command: ['sh', '-c'],
          args: [
            `sed ${quote(correction)} /etc/nginx/nginx.conf >/tmp/nginx.conf; exec nginx -c /tmp/nginx.conf -g 'daemon off;'`,
          ],
        }),
        'cause',
      ),
    ],

    lesson: {
      cause: `nginx.conf in ConfigMap web-nginx had the line \`${wrong}\`, so nginx refused to start.`,
      blindSpot:
        'Kubernetes does not know what the text in a ConfigMap means. The running nginx had already read the old file, so the mistake waited for the next restart.',
      prevention:
        'Run `nginx -t` on the file in CI. Put a hash of the file into the pod template, so that each edit starts a rolling update, which stops at the first bad pod.',
      docs: docsAt('concepts/configuration/configmap'),
    },
  };
};
