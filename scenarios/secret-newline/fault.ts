import { commandsFor, type FaultMaker, lines, liveEnvironment } from '../../src/api/index.ts';
import { askTheClient, clientOf, onlyCallers, secret, strangersRefused } from '../_shared/helpers.ts';

export const secretNewline: FaultMaker = (app, params) => {
  const { name } = app.target;
  const client = clientOf(app);
  const { kubectl, patch, restart, setEnv } = commandsFor(params, app.target);
  const password = `plum-tree-${params.draw.number('password', 42, 100, 9999)}`;
  const [theirs, ours] = [`${name}-login`, `${client}-login`];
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
    repairs: [{ kind: 'Deployment', name: client }],
    spoilers: /newline|base64|trailing/i,

    prepareManifests(manifests) {
      manifests.add(secret(app, theirs, { password }), secret(app, ours, { password }));
      manifests.container().env?.push(from(theirs));
      manifests.container(client).env?.push(from(ours));
    },
    breakManifests(manifests) {
      manifests.get('Secret', ours).data = { password: btoa(`${password}\n`) };
    },
    present: async (context) => (await liveEnvironment(context, client)).PASSWORD?.endsWith('\n') ?? false,
    symptoms: onlyCallers(/HTTP 401/),
    checks: [strangersRefused(app)],

    hints: [
      askTheClient(app, params, /HTTP 401/),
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
        run: lines(store(ours, password), restart(client)),
        tradeoff: 'stringData does the encoding, so this cannot happen again.',
      },
      {
        title: 'Have both sides read one Secret',
        run: patch(`deployment/${client}`, {
          spec: { template: { spec: { containers: [{ name: client, env: [from(theirs)] }] } } },
        }),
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
