import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { committed } from '../../verifiers/guards/committed.ts';
import { scratch } from '../support/cli.ts';
import { appOf, contextOf, object, observe } from '../support/context.ts';

const passed = 'pass: No objection.';
const wouldChange = (title) =>
  `fail: The next deploy would change ${title}. Commit what is running to main, or apply what is committed.`;

/** `edit` changes what the dry run of the deploy prints, which is otherwise the same as the live objects. */
function judge(kind, edit) {
  const app = appOf(kind);
  app.manifests.push(
    object('v1', 'ConfigMap', 'settings', { data: { mode: 'fast' } }),
    object('v1', 'Service', 'db', { spec: { selector: { app: 'db' }, ports: [{ port: 5432, targetPort: 'sql' }] } }),
  );
  const context = contextOf({ app, workspace: '/workspace', sh: async () => JSON.stringify({ items }) });
  const items = structuredClone(context.live.objects.slice(0, app.manifests.length));
  const [workload, service, settings, db] = items;
  edit({ items, workload, template: workload.spec.template, service, port: service.spec.ports[1], settings, db });
  return observe(committed(app.manifests), context);
}

describe.each(['Deployment', 'StatefulSet'])('with a %s', (kind) => {
  test.each([
    ['the same objects', () => {}],
    ["a port's number in place of its name", ({ port }) => Object.assign(port, { targetPort: 8080 })],
    ['another count of replicas', ({ workload }) => Object.assign(workload.spec, { replicas: 5 })],
    ['other annotations on the pods', ({ template }) => Object.assign(template.metadata, { annotations: { a: 'b' } })],
    ['other metadata', ({ settings }) => Object.assign(settings.metadata, { resourceVersion: '9' })],
  ])('a commit with %s passes', async (_what, edit) => {
    expect(await judge(kind, edit)).toBe(passed);
  });

  test.each([
    ['another targetPort', ({ port }) => Object.assign(port, { targetPort: 9090 }), 'Service storefront'],
    ['a wrong selector', ({ service }) => Object.assign(service.spec.selector, { a: 'b' }), 'Service storefront'],
    ['a wrong selector on another Service', ({ db }) => Object.assign(db.spec.selector, { app: 'x' }), 'Service db'],
    ['no replicas', ({ workload }) => Object.assign(workload.spec, { replicas: 0 }), `${kind} web`],
    ['another image', ({ template }) => Object.assign(template.spec.containers[1], { image: 'x' }), `${kind} web`],
    ['other pod labels', ({ template }) => Object.assign(template.metadata, { labels: {} }), `${kind} web`],
    ['other data', ({ settings }) => Object.assign(settings.data, { mode: 'slow' }), 'ConfigMap settings'],
    ['an object that is not applied', ({ items }) => items.push(object('v1', 'Secret', 'new')), 'Secret new'],
    ['another namespace', ({ settings }) => Object.assign(settings.metadata, { namespace: 'x' }), 'ConfigMap settings'],
  ])('a commit with %s fails', async (_what, edit, title) => {
    expect(await judge(kind, edit)).toBe(wouldChange(title));
  });
});

test("a commit with a wrong port name on a Service that is not the target's fails", async () => {
  const edit = ({ db }) => Object.assign(db.spec.ports[0], { targetPort: 'typo' });
  expect(await judge('Deployment', edit)).toBe(wouldChange('Service db'));
});

test.each([
  ['is removed', ({ items }) => items.pop()],
  ['is replaced by one of another group', ({ db }) => Object.assign(db, { apiVersion: 'serving.knative.dev/v1' })],
])('a commit fails if an object %s', async (_what, edit) => {
  expect(await judge('Deployment', edit)).toBe('fail: Service db is no longer in the committed manifests.');
});

test('a failed dry run is an objection only if the cluster answers', async () => {
  const options = { workspace: '/workspace', sh: () => Promise.reject(new Error('\nerror: bad YAML\nat line 3')) };
  expect(await observe(committed([]), contextOf(options))).toBe('fail: The next deploy would fail: error: bad YAML');
  const kube = { list: () => Promise.reject(new Error('no answer')) };
  await expect(observe(committed([]), contextOf({ ...options, kube }))).rejects.toThrow('no answer');
});

test('the dry run gets the last commit, and not the working tree', async () => {
  const settings = (mode) => object('v1', 'ConfigMap', 'settings', { data: { mode } });
  const folder = scratch({
    "player's repo/manifests/settings.json": JSON.stringify(settings('committed')),
    kubectl: '#!/bin/sh\ncase "$*" in "apply --dry-run=server "*) cat manifests/* ;; *) exit 1 ;; esac',
  });
  const workspace = join(folder, "player's repo");
  const env = { GIT_CONFIG_GLOBAL: '/dev/null' };
  const sh = async (commands) => (await execa('bash', ['-ec', commands], { cwd: workspace, env })).stdout;
  await sh(`
    git -c init.defaultBranch=main init -q; git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm all
    echo '${JSON.stringify(settings('edited'))}' >manifests/settings.json`);
  const whenLive = (mode) => {
    const change = ({ objects }) => objects.push(settings(mode));
    return observe(committed([settings(mode)]), contextOf({ workspace, sh, kubectl: join(folder, 'kubectl'), change }));
  };
  expect([await whenLive('committed'), await whenLive('edited')]).toEqual([passed, wouldChange('ConfigMap settings')]);
});
