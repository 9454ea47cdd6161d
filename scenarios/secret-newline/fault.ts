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
  const [theirs, ours] = [`${name}-login`, `${client.name}-login`];
  const from = (secretName: string) => ({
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
    culprits: [{ kind: 'Secret', name: ours }],
    repairs: [{ kind: client.kind, name: client.name }],
    spoilers: /newline|base64|trailing/i,

    prepareManifests(manifests) {
      manifests.add(secret(app, theirs, { password }), secret(app, ours, { password }));
      manifests.container().env?.push(from(theirs));
      manifests.container(client.name).env?.push(from(ours));
    },
    breakManifests(manifests) {
      manifests.get('Secret', ours).data = { password: btoa(`${password}\n`) };
    },
    present: async (context) => (await liveEnvironment(context, client.name)).PASSWORD?.endsWith('\n') ?? false,
    symptoms: onlyCallers(/HTTP 401/),
    checks: [needsCredentials()],

    hints: [
      readClientLog(app, params, /HTTP 401/),
      {
        text: 'A 401 means that the request arrives and the password is wrong. Each side reads it from a Secret of its own. Compare the two as they are stored, before decoding.',
        run: `${kubectl} get secrets ${theirs} ${ours} -o custom-columns=NAME:.metadata.name,PASSWORD:.data.password`,
        shows: new RegExp(btoa(`${password}\n`)),
      },
      {
        text: 'Decoded on a terminal they look alike. Quoted, one ends in a newline: it was made with `echo … | base64`. A variable is read as the container starts, so mending the Secret is not enough.',
        run: lines(show(theirs), show(ours)),
        shows: /\\n"/,
      },
    ],

    fixes: [
      {
        title: 'Store the password without the newline, and restart the client',
        run: lines(store(ours, password), restart(client.name)),
        tradeoff: 'stringData does the encoding, so this cannot happen again.',
      },
      {
        title: 'Have both sides read one Secret',
        run: patchContainer({ env: [from(theirs)] }, client.name),
        tradeoff: 'Two copies cannot differ when there is one. It works only inside a namespace.',
      },
    ],
    shortcuts: [
      { title: 'turn authentication off', run: setEnv('PASSWORD-'), verdict: 'workaround', caughtBy: 'strangers' },
      {
        title: 'put the newline in the other Secret too',
        run: lines(store(theirs, `${password}\n`), restart()),
        verdict: 'workaround',
        caughtBy: 'cause',
      },
      {
        title: 'mend the Secret, but leave the old pod running',
        run: store(ours, password),
        verdict: 'broken',
        caughtBy: 'callers',
      },
    ],

    lesson: {
      cause: "The storefront's copy of the password was encoded together with the newline that `echo` adds.",
      blindSpot:
        'Decoded on a terminal, both copies look the same, and pasting one into a client by hand works. Health checks need no password.',
      prevention: 'Use stringData or `kubectl create secret --from-literal`, and never encode by hand.',
    },
  };
};
