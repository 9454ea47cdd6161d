import { commandsFor, type FaultMaker, lines, liveEnvironment, resolveTarget } from 'faultdrill';
import { needsCredentials, secret } from '../_shared/credentials.ts';
import { readClientLog } from '../_shared/hints.ts';
import { requireClient, requireRole } from '../_shared/requirements.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { name } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const { kubectl, patch, patchContainer, setEnv, restart } = commandsFor(params, app);
  const password = `plum-tree-${params.draw.number('password', 42, 100, 9999)}`;
  const [serverSecret, clientSecret] = [`${name}-login`, `${client.name}-login`];
  const passwordFrom = (secretName: string) => ({
    name: 'PASSWORD',
    valueFrom: { secretKeyRef: { name: secretName, key: 'password' } },
  });
  const show = (secretName: string) =>
    `${kubectl} get secret ${secretName} -o go-template='{{.data.password | base64decode | printf "%q\\n"}}'`;
  const store = (secretName: string, value: string) =>
    patch(`secret/${secretName}`, { stringData: { password: value } });

  return {
    id: 'secret-newline',
    hop: 'client',
    culprits: [{ kind: 'Secret', name: clientSecret }],
    repairs: [{ kind: client.kind, name: client.name }],
    spoilers: /newline|base64|trailing/i,

    prepareManifests(manifests) {
      manifests.add(secret(app, serverSecret, { password }), secret(app, clientSecret, { password }));
      manifests.container().env?.push(passwordFrom(serverSecret));
      manifests.container(client.name).env?.push(passwordFrom(clientSecret));
    },
    breakManifests(manifests) {
      manifests.get('Secret', clientSecret).data = { password: btoa(`${password}\n`) };
    },
    present: async (context) => (await liveEnvironment(context, client.name)).PASSWORD?.endsWith('\n') ?? false,
    symptoms: onlyCallers(/HTTP 401/),
    checks: [needsCredentials()],

    hints: [
      readClientLog(app, params, /HTTP 401/),
      {
        text: 'HTTP 401 means that the request reaches the server, and the server rejects its credentials. The client and the server each read the password from their own Secret. Compare the two stored values without decoding them.',
        run: `${kubectl} get secrets ${serverSecret} ${clientSecret} -o custom-columns=NAME:.metadata.name,PASSWORD:.data.password`,
        shows: new RegExp(btoa(`${password}\n`)),
      },
      {
        text: 'When you decode the two values in a terminal, they look the same. Print them with quotes, and you see that one ends in a newline. It was encoded with `echo … | base64`, and echo adds a newline. A container reads its environment variables only when it starts, so fixing the Secret is not enough.',
        run: lines(show(serverSecret), show(clientSecret)),
        shows: /\\n"/,
      },
    ],

    fixes: [
      {
        title: 'Store the password without the newline, and restart the client',
        run: lines(store(clientSecret, password), restart(client.name)),
        tradeoff:
          'With stringData, the API server does the base64 encoding, so you do not need echo. There are still two copies of the password to keep the same.',
      },
      {
        title: 'Make the client and the server read the same Secret',
        run: patchContainer({ env: [passwordFrom(serverSecret)] }, client.name),
        tradeoff: 'There is then only one copy of the password. This works only if both run in the same namespace.',
      },
    ],
    shortcuts: [
      { title: 'turn authentication off', run: setEnv('PASSWORD-'), verdict: 'workaround', caughtBy: 'strangers' },
      {
        title: 'add the newline to the other Secret too',
        run: lines(store(serverSecret, `${password}\n`), restart()),
        verdict: 'workaround',
        caughtBy: 'cause',
      },
      {
        title: 'fix the Secret, but do not restart the client',
        run: store(clientSecret, password),
        verdict: 'broken',
        caughtBy: 'callers',
      },
    ],

    lesson: {
      cause:
        "The password in the storefront's Secret ended in a newline. `echo` added it when the value was encoded with base64.",
      blindSpot:
        'Both values look the same when you decode them in a terminal, and the password works if you copy it into a client by hand. The readiness probes need no password, so they passed.',
      prevention:
        'Use stringData or `kubectl create secret generic --from-literal`, instead of encoding values by hand.',
    },
  };
};
