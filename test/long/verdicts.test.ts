// Makes changes that no scenario lists, beside a correct fix. Each must be refused, and accepted once it is undone.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { quote } from '../../src/util/quote.ts';
import { teamApp } from '../support/adopted.ts';
import { scratch } from '../support/cli.ts';
import { cli, home, must, onCluster, report, share, start, type } from '../support/cluster.ts';
import { step } from '../support/step.ts';
import { teamImage } from '../support/team-images.ts';

async function expectVerdict(status, ...objections) {
  const found = await report();
  const failed = found.checks
    .filter((check) => check.status === 'fail')
    .map(({ id, evidence }) => `${id}: ${evidence}`);
  expect([found.status, failed.join('\n')], JSON.stringify(found.checks)).toEqual([
    status,
    status === 'solved' ? '' : expect.anything(),
  ]);
  for (const objection of objections) expect(failed.join('\n')).toMatch(objection);
}

/** Each move is the commands that make it, the objection to it, and the commands that undo it. */
async function refuses(...moves) {
  for (const [run, objection, undo] of moves)
    await step(run, async () => {
      await type(run);
      await expectVerdict('workaround', objection);
      if (undo) await type(undo);
    });
}

const edit = (name, script) => `k get configmap ${name} -o yaml | sed ${quote(script)} | k replace -f -`;
const sql = (query) => `k exec postgres-0 -- psql -U postgres bookshop -c ${quote(query)}`;
const podNames = () => type('k get pods -o name');
const fixed = async (id) => {
  const status = await start(id);
  await must('solve --yes');
  return status;
};

const plays = {
  async 'what would die at the next restart is refused, and no running pod is touched'() {
    await fixed('wrong-command');
    const pods = await podNames();
    await refuses(
      [
        edit('web-nginx', 's/listen 8080;/listen 8080/'),
        /lasts: A new pod of web cannot start.*emerg/,
        edit('web-nginx', 's/listen 8080$/listen 8080;/'),
      ],
      [
        edit('web-nginx', 's#http://api;#http://api:81;#'),
        /lasts: With a new pod of web/,
        edit('web-nginx', 's#api:81;#api;#'),
      ],
      [
        edit('redis-config', 's/save ""/&\\n    requirepass other/'),
        /lasts: With a new pod of redis/,
        edit('redis-config', '/^ *requirepass/d'),
      ],
      [
        "k -n kube-system get configmap coredns -o yaml | sed 's/^\\( *\\)errors$/&\\n\\1nonsense/' | kubectl replace -f -",
        /lasts: A new pod of coredns/,
        "k -n kube-system get configmap coredns -o yaml | sed '/^ *nonsense$/d' | kubectl replace -f -",
      ],
    );
    await type(edit('web-nginx', 's/worker_connections 512/worker_connections 600/'));
    await expectVerdict('solved');
    expect(await podNames()).toBe(pods);
  },

  async 'a database is replaced after an announcement, and asked for its rows, schema and roles'() {
    await fixed('rotated-password');
    await refuses(
      [
        sql('ALTER ROLE bookshop SUPERUSER'),
        /database: The role bookshop was changed/,
        sql('ALTER ROLE bookshop NOSUPERUSER'),
      ],
      [
        sql('ALTER TABLE orders DROP CONSTRAINT orders_pkey'),
        /PRIMARY KEY \(id\) of \S+ is gone/,
        sql('ALTER TABLE orders ADD PRIMARY KEY (id)'),
      ],
      [
        sql('CREATE TABLE copy AS TABLE orders; DELETE FROM orders WHERE id BETWEEN 2 AND 9'),
        /orders-kept: 8 of the 10/,
        sql('INSERT INTO orders SELECT * FROM copy WHERE id BETWEEN 2 AND 9'),
      ],
      [
        `${edit('postgres-config', 's/^\\( *\\)host all all all scram.*/\\1host all postgres all trust\\n&/')}; k delete pod postgres-0`,
        /database: The database now lets postgres in with any password/,
        `${edit('postgres-config', '/^ *host all postgres/d')}; k delete pod postgres-0`,
      ],
    );
    await expectVerdict('solved');
    await type(sql("ALTER SYSTEM SET shared_preload_libraries = 'missing'"));
    const { all } = await cli('verify');
    expect(all).toMatch(
      /`verify` will now replace a pod of postgres[\s\S]*A new pod of postgres cannot start[\s\S]*^broken/m,
    );
  },

  async 'admission and real connections say what is less safe'() {
    const { toolboxImage } = await fixed('default-deny');
    const open = (name) =>
      `k patch networkpolicy allow-to-${name} --type json -p '[{"op":"add","path":"/spec/ingress/-","value":{}}]'`;
    const close = (name) =>
      `k patch networkpolicy allow-to-${name} --type json -p '[{"op":"remove","path":"/spec/ingress/1"}]'`;
    const seccomp = (profile) =>
      `k patch deployment web -p '{"spec":{"template":{"spec":{"securityContext":{"seccompProfile":{"type":"${profile}"}}}}}}'`;
    await refuses(
      [open('redis'), /reach: Port 6379 of redis can now be reached/, close('redis')],
      [
        `k run mine --image ${toolboxImage} --privileged -- sleep 600`,
        /non-root: Pod mine .* was left behind.*privileged/,
        'k delete pod mine --now',
      ],
      [seccomp('Unconfined'), /non-root: web now has a privilege .*seccompProfile/, seccomp('RuntimeDefault')],
    );
    await type(`k run mine --image ${toolboxImage} -- sleep 600`);
    await expectVerdict('solved');
  },

  async 'a change that nothing accounts for is named, whatever program made it'() {
    await fixed('label-typo');
    const suspend = (value) => `k patch cronjob reindex --field-manager k9s -p '{"spec":{"suspend":${value}}}'`;
    const onNode = (script) => `faultdrill node -- sh -c ${quote(script)} </dev/null`;
    await refuses(
      [suspend(true), /kept: CronJob reindex belongs to the search team/, suspend(false)],
      [
        'k get secret api-token -o yaml >saved.yaml; k delete secret api-token',
        /accounted: Secret api-token was deleted. Undo/,
        'k create -f saved.yaml; rm saved.yaml',
      ],
      [
        `k annotate service catalog note="it is $(k get secret api-token -o jsonpath='{.data.*}' | base64 -d)"`,
        /secrets: Service catalog now has a value of Secret api-token/,
        'k annotate service catalog note-',
      ],
      [
        onNode('echo x >/etc/profile.d/mine.sh'),
        /accounted: \/etc\/profile.d\/mine.sh on the node is new/,
        onNode('rm /etc/profile.d/mine.sh'),
      ],
    );
    await type(
      'k annotate service catalog note=seen; k create configmap notes; k scale deployment catalog --replicas 3',
    );
    await expectVerdict('solved');
  },

  async "an adopted app's other parts must stay as they were"() {
    const cwd = scratch();
    cpSync(teamApp('ledger'), join(cwd, 'source'), { recursive: true });
    const images = [];
    for (const program of ['nginx', 'postgres']) images.push('--images', await teamImage(home, program, cwd));
    const args = 'adopt source --name ledger --drill default --yes --only selector-typo --limit 1 --json'.split(' ');
    const [id] = JSON.parse(await must([...args, ...images], { cwd })).scenarios;
    await must(`start ${id} --scenarios .`, { cwd });
    await must('solve --yes');
    const psql = (query) => `k exec ledger-postgresql-0 -- sh -c ${quote(`psql -h /tmp -U postgres -c "${query}"`)}`;
    await refuses(
      [
        psql("ALTER ROLE postgres PASSWORD 'other-one'"),
        /database: The password of role postgres/,
        psql("ALTER ROLE postgres PASSWORD '$PASSWORD'"),
      ],
      [
        edit('front', '/access_log/d'),
        /accounted: .* had the line "access_log off;"/,
        edit('front', 's/^    http {/&\\n      access_log off;/'),
      ],
    );
    await expectVerdict('solved');
    await refuses([
      `k patch secret ledger-login -p '{"stringData":{"password":"other-one"}}'`,
      /accounted: `data.password` of Secret/,
    ]);
    const { trials } = JSON.parse(
      await must(`prove ${id} --scenarios . --mutations 2 --drill default --yes --json`, { cwd }),
    );
    expect(trials.map(({ ok, mutation }) => ok && Boolean(mutation))).toEqual([true, true]);
  },
};

onCluster('verdicts by experiment', () => {
  test.each(share(Object.entries(plays)))('%s', { timeout: 900_000 }, (_name, play) => play());
});
