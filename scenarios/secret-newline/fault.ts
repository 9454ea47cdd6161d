import {
  commandsFor,
  type FaultMaker,
  guard,
  lines,
  liveEnvironment,
  liveService,
  liveServicePort,
  resolveTarget,
  sampleProgram,
} from 'faultdrill';
import { needsCredentials, passwordFrom, passwordOf, usePassword } from '../_shared/credentials.ts';
import { clientLog, docsAt } from '../_shared/hints.ts';
import { requireClient, requireRole } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { onlyCallers } from '../_shared/symptoms.ts';

export const fault: FaultMaker = (app, params) => {
  requireRole(app, 'service');
  const { name } = resolveTarget(app);
  const client = requireClient(app, 'caller');
  const { kubectl, patch, patchContainer, setEnv, restart } = commandsFor(params, app);
  const password = passwordOf(params);
  const [serverSecret, clientSecret] = [`${name}-login`, `${client.name}-login`];
  const show = (secretName: string) =>
    `${kubectl} get secret ${secretName} -o go-template='{{.data.password | base64decode | printf "%q\\n"}}'`;
  /** Copies the stored value, so that no command has the password in it. */
  const copy = (from: string, to: string) =>
    patch(`secret/${to}`, { data: { password: 'VALUE' } }).replace(
      'VALUE',
      `'"$(${kubectl} get secret ${from} -o jsonpath='{.data.password}')"'`,
    );

  return {
    id: 'secret-newline',
    hop: 'client',
    culprits: [{ kind: 'Secret', name: clientSecret }],
    repairs: [{ kind: client.kind, name: client.name }],
    spoilers: /newline|base64|trailing/i,

    prepareManifests: (manifests) => usePassword(manifests, app, params, [name, client.name]),
    breakManifests(manifests) {
      manifests.get('Secret', clientSecret).data = { password: btoa(`${password}\n`) };
    },
    present: async (context) => (await liveEnvironment(context, client.name)).PASSWORD?.endsWith('\n') ?? false,
    symptom: "the client's calls got HTTP 401",
    symptoms: onlyCallers(['HTTP 401']),
    checks: [
      needsCredentials(),
      guard('other-clients', "The service's other clients can still sign in", async (context) => {
        const [service, port] = await Promise.all([liveService(context), liveServicePort(context)]);
        const request = sampleProgram.loginRequest(service?.spec.clusterIP ?? '', port?.port ?? 80, password);
        const [reply] = await context.send([request]);
        return reply?.status === 401 && `${name} no longer accepts the password that its other clients have.`;
      }),
    ],

    hints: [
      {
        text: `Calls from ${client.name} reach ${name}, and get an error as their answer. Read the log of ${client.name}. Which HTTP status does it get?`,
        ...clientLog(app, params, /HTTP 401/),
      },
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
        title: "Copy the value without the newline into the client's Secret, and restart the client",
        run: lines(copy(serverSecret, clientSecret), restart(client.name)),
        tradeoff:
          "The value is never decoded, so it is not in your shell's history. There are still two copies of the password to keep the same.",
      },
      {
        title: 'Make the client and the server read the same Secret',
        run: patchContainer({ env: [passwordFrom(serverSecret)] }, client.name),
        tradeoff: 'There is then only one copy of the password. This works only if both run in the same namespace.',
      },
    ],
    shortcuts: [
      workaround(
        'give both sides another password',
        lines(
          ...[serverSecret, clientSecret].map((each) => patch(`secret/${each}`, { stringData: { password: 'x' } })),
          restart(),
          restart(client.name),
        ),
        'other-clients',
      ),
      workaround(
        "put the password in the client's pod template",
        setEnv(`PASSWORD=${password}`, client.name),
        'secrets',
      ),
      workaround('turn authentication off', setEnv('PASSWORD-'), 'strangers'),
      workaround(
        'add the newline to the other Secret too',
        lines(copy(clientSecret, serverSecret), restart()),
        'cause',
      ),
      stillBroken('fix the Secret, but do not restart the client', copy(serverSecret, clientSecret), 'callers'),
    ],

    lesson: {
      cause:
        "The password in the storefront's Secret ended in a newline. `echo` added it when the value was encoded with base64.",
      blindSpot:
        'Both values look the same when you decode them in a terminal, and the password works if you copy it into a client by hand. The readiness probes need no password, so they passed.',
      prevention:
        'Use stringData or `kubectl create secret generic --from-literal`, instead of encoding values by hand.',
      docs: docsAt('concepts/configuration/secret'),
    },
  };
};
