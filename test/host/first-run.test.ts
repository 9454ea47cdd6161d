import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { share } from '../support/cluster.ts';
import { startMachine } from './support/machine.ts';
import { imageAt, proxy, proxyPassword } from './support/user.ts';

let machine;
beforeAll(async () => {
  machine = await startMachine();
  const proxies = { default: { httpProxy: proxy, httpsProxy: proxy } };
  await userOf('docker').must(`
    mkdir ~/.docker; echo '${JSON.stringify({ proxies })}' >~/.docker/config.json
    printf '#!/bin/sh\\nexec node ~/faultdrill/dist/src/cli/main.js "$@"\\n' >/opt/spy/faultdrill; chmod +x /opt/spy/faultdrill
    setfattr -n user.com.apple.provenance -v 1 dist/workload.mjs`);
});
afterAll(() => machine?.stop());

/** Each engine's user has a home and a cache of their own, so each has a first run. */
function userOf(engine, usual = {}) {
  const folders = { FAULTDRILL_HOME: `/root/${engine}/home`, FAULTDRILL_CACHE: `/root/${engine}/cache` };
  const sh = (commands, env = {}) =>
    machine.sh(commands, { KIND_EXPERIMENTAL_PROVIDER: engine, ...folders, ...usual, ...env });
  const must = async (commands, env = {}) => {
    const { exitCode, all } = await sh(commands, env);
    expect(exitCode, `${commands}\n${all}`).toBe(0);
    return all;
  };
  const verdict = async () => JSON.parse((await sh('faultdrill verify --json')).stdout).status;
  return {
    sh,
    must,
    verdict,
    nodeImage: () => must(`${engine} ps --filter name=control-plane --format '{{.Image}}' 2>/dev/null`),
    async solvesLabelTypo() {
      expect(await verdict()).toBe('broken');
      await must('faultdrill kubectl -- set selector service catalog app=catalog');
      expect(await verdict()).toBe('solved');
    },
  };
}

const start = 'faultdrill start label-typo --seed 0';
const anyFallback = /plain kind|Going on with|will have no|Replacing/;
const pulledIn = (printed) => [...printed.matchAll(/✓ Pulling registry\.test:\d+\/(\w+)/g)].map(([, name]) => name);
/** The slow cases beyond a first drill. CI plays a seeded share of them. */
const drawn = share([
  ...['docker', 'podman'].flatMap((engine) => [`next drill on ${engine}`, `game day on ${engine}`]),
  ...['failed creation', 'damaged archives', 'damaged node image'],
]);
// The archives to damage include the one that Podman's next drill makes.
if (drawn.includes('damaged archives')) drawn.push('next drill on podman');
const testIfDrawn = (what, name, body) => drawn.includes(what) && test(name, body);
const oneLine = (printed) => printed.replace(/\s+/g, ' ');

describe.each(['docker', 'podman'])('a first run on %s', (engine) => {
  const { sh, must, verdict, nodeImage, solvesLabelTypo } = userOf(engine);

  test.each([
    ['a mirror that needs a login', 'node', 5001, `wants a login.* Run \`${engine} login registry.test:5001\``],
    ['an index without this platform', 'foreign', 5000, 'no build for linux/.* `skopeo copy --all`'],
    ['an image of another platform', 'foreignAlone', 5000, 'no build for linux/.* `skopeo copy --all`'],
    // Podman retries for two minutes before it reports a rate limit. test/cluster has the words that it prints.
    ...(engine === 'docker' ? [['a rate limit', 'node', 5002, 'limits how often.* for a higher limit']] : []),
  ])('%s gets its own cure', async (_what, name, port, cure) => {
    const { exitCode, all } = await sh(start, { FAULTDRILL_NODE_IMAGE: imageAt(machine.digests, name, port) });
    expect([exitCode, oneLine(all)]).toEqual([3, expect.stringMatching(cure)]);
  });

  test('a full disk under the cache is found before anything is pulled', async () => {
    const small = 'mkdir -p /run/small; mount -t tmpfs -o size=20m tmpfs /run/small; trap "umount /run/small" EXIT';
    const { exitCode, all } = await sh(`${small}; ${start}`, { FAULTDRILL_CACHE: '/run/small' });
    expect([exitCode, all]).toEqual([3, expect.stringMatching(/^faultdrill: \/run\/small has 0\.0 GB free/)]);
  });

  test("after the cure, the mirror's login is used", async () => {
    await must(`${engine} login -u player -p registry-password registry.test:5001`);
    // With this in the engine, Docker's containerd store has the app's files and never gets their layer.
    await must(`${engine} pull ${imageAt(machine.digests, 'twin')}`);
    const env = { FAULTDRILL_NODE_IMAGE: imageAt(machine.digests, 'toolbox', 5001) };
    const { exitCode, all } = await sh(start, env);
    expect([exitCode, pulledIn(all)], all).toEqual([2, ['toolbox']]);
    expect(all).toContain('is not a kind node image');
    await must(`${engine} rmi ${env.FAULTDRILL_NODE_IMAGE}; ${engine} logout registry.test:5001`);
  });

  test('npm start goes on after an interruption, and pulls only what the drill needs', async () => {
    // The log is a new file, because `grep` can read it before the background command has opened and emptied it.
    const killed = await must(`
      log=$(mktemp)
      ${start} >$log 2>&1 &
      until grep -q 'Pulling.*/app' $log || ! kill -0 $!; do sleep 0.1; done
      kill -9 $!; cat $log`);
    expect(killed).toMatch(/✓ Pulling \S+node \(\d+ MB.*✓ Downloading kind \S+ \(\d+ MB/s);

    // An earlier release left images like this one, and the next test must not find it.
    await must(
      `/usr/bin/tar -c package.json | ${engine} import --change 'ENV http_proxy=${proxy}' - localhost/faultdrill-warm-node:old`,
    );
    const printed = await must('npm start -- label-typo --seed 0');
    expect(printed).toContain('The outage is confirmed');
    expect(printed).not.toMatch(anyFallback);
    expect(printed).not.toMatch(/Downloading|Pulling \S+\/(node|toolbox|ingress)/);
    expect(await must(`${engine} images --format '{{.Repository}}'`)).not.toMatch(/toolbox|ingress/);
    expect(await must('grep -c "CONNECT registry.test:5000" /srv/proxy.log')).not.toBe('0');
    expect(await nodeImage()).toContain('faultdrill-warm-node');
    expect(JSON.parse(await must('faultdrill status --json')).kubernetes).toBe('1.34');
  });

  test('no exec came before the line that kind waits for', async () => {
    expect(
      await must('cat /srv/early-execs 2>/dev/null || true; faultdrill node -- cat /kind/early-commands 2>/dev/null'),
    ).toBe('');
  });

  test('no image, container, archive or stored file keeps the proxy', async () => {
    const kept = await must(`
      ${engine} inspect $(${engine} ps --all --quiet 2>/dev/null) $(${engine} images --format '{{.ID}}' 2>/dev/null)
      for archive in $FAULTDRILL_CACHE/images/*/app-*/image.tar; do tar -xOf $archive config.json; done
      faultdrill node -- sh -c 'env; systemctl show-environment'
      grep -rl ${proxyPassword} $FAULTDRILL_HOME || true`);
    expect(kept).toContain('main.mjs');
    expect(kept).not.toMatch(new RegExp(`${proxyPassword}|127.0.0.1:3128|^/root/`, 'm'));
  });

  test("the player has an editor and a pager on the node, and the drill's shell reaches localhost", async () => {
    const keys = (text, awaited) =>
      `tmux send-keys ${text}; timeout 20 sh -c 'until tmux capture-pane -p | grep -q "${awaited}"; do sleep 0.2; done'`;
    await must(`
      tmux new-session -d 'faultdrill node'; trap 'tmux capture-pane -p; tmux kill-server' EXIT
      ${keys('""', 'control-plane:/')}
      ${keys('"vi /root/note" Enter', '^~')}
      ${keys('itypo', '^typo')}
      ${keys('Escape', '^- /root/note')}
      ${keys(':wq Enter', 'control-plane:/')}
      ${keys('"clear; less /root/note /root/note" Enter', '^typo')}`);
    expect(await must('faultdrill node -- cat /root/note 2>/dev/null')).toBe('typo');
    expect(await must(`echo 'curl --silent --write-out %{http_code} localhost:30000' | faultdrill shell`)).toMatch(
      /catalog.*502$/s,
    );
  });

  test('the toolbox is pulled when the player first names it', async () => {
    const { toolboxImage } = JSON.parse(await must('faultdrill status --json'));
    const run = (name) => `
      faultdrill kubectl -- run ${name} --image ${toolboxImage} --restart Never -- dig -v
      faultdrill kubectl -- wait pod/${name} --for jsonpath={.status.phase}=Succeeded --timeout 90s
      faultdrill kubectl -- logs ${name}
      faultdrill kubectl -- delete pod ${name}`;
    const [first, second] = [await must(run('first')), await must(run('second'))];
    expect([pulledIn(first), first]).toEqual([['toolbox'], expect.stringContaining('DiG')]);
    expect(second).not.toMatch(/Pulling|Loading/);
  });

  test('the drill is solved', solvesLabelTypo);

  // Between them, the two engines play the drills that this node image changes most.
  const next = engine === 'docker' ? 'broken-cluster-dns' : 'stale-target-port';
  testIfDrawn(`next drill on ${engine}`, `${next} follows on the same cluster`, async () => {
    expect(await must(`faultdrill start ${next} --seed 0`)).not.toMatch(/Creating the cluster/);
    expect(await verdict()).toBe('broken');
    if (engine === 'docker') {
      expect(await must('faultdrill kubectl -- -n kube-system get configmap coredns -o yaml')).toContain(
        'forward . /etc/resolv.conf',
      );
      const commands = JSON.parse(await must('faultdrill hint --json')).text.split('\n\n')[1];
      expect(await must(`faultdrill shell <<'END'\n${commands}\nEND`)).toContain('SERVFAIL');
    }
    await must('faultdrill solve --yes');
    expect(await verdict()).toBe('solved');
  });

  testIfDrawn(`game day on ${engine}`, 'a team solves a round in its terminal, which needs `script`', async () => {
    // Docker's firewall drops what Podman's containers send to each other. This is the cure that the manual gives.
    await must("faultdrill down; iptables -I DOCKER-USER -i 'podman+' -o 'podman+' -j ACCEPT");
    const typed = [
      'kubectl set selector service catalog app=catalog',
      'faultdrill node -- hostname',
      'echo proxies=$(env | grep -ci ^http.*_proxy=.)',
      'verify >/dev/null',
      'curl --silent --max-time 20 --write-out "status=%{http_code}\\n" localhost:30000',
      'verify',
    ];
    const play = `node /etc/test/game-day.mjs '${typed.join('; ')}'`;
    const refused = await sh(play, { FAULTDRILL_TERMINAL_IMAGE: imageAt(machine.digests, 'toolbox') });
    expect(oneLine(refused.all)).toMatch(/has no `script` program.* FAULTDRILL_TERMINAL_IMAGE must name/);
    expect(await must(play)).toMatch(/control-plane.*proxies=0.*status=200.*^solved/ms);
  });

  test('down leaves no container and no volume', async () => {
    await must('faultdrill down');
    expect(await must(`(${engine} ps --all --quiet; ${engine} volume ls --quiet) 2>/dev/null`)).toBe('');
  });
});

describe('without the speed-ups', () => {
  test('FAULTDRILL_PLAIN=1 plays a drill on the stock image, with the snapshotter that kind picks on ZFS', async () => {
    const env = {
      FAULTDRILL_PLAIN: '1',
      FAULTDRILL_CACHE: '/root/plain',
      KIND_EXPERIMENTAL_CONTAINERD_SNAPSHOTTER: 'native',
    };
    const { must, nodeImage, solvesLabelTypo } = userOf('docker', env);
    expect(await must(start)).toContain('Creating the cluster with plain kind');
    expect(await nodeImage()).not.toContain('warm');
    expect(await must('ls /root/plain')).toBe('tools');
    await solvesLabelTypo();
    expect(JSON.parse(await must('faultdrill debrief --json')).layers[0].yourChanges).toMatchObject([
      { name: 'catalog' },
    ]);
    await must('faultdrill down');
  });

  testIfDrawn('damaged node image', 'where the probe does not run, the drill starts on plain kind', async () => {
    const folders = { FAULTDRILL_HOME: '/root/damaged/home', FAULTDRILL_CACHE: '/root/damaged/cache' };
    const { must, nodeImage, verdict } = userOf('docker', folders);
    await must(`
      warm=$(docker images --format '{{.Repository}}:{{.Tag}}' localhost/faultdrill-warm-node)
      printf 'FROM %s\\nRUN rm /kind/layers/*/nodejs/bin/node' $warm | docker build --network none --tag $warm -`);
    expect(oneLine(await must(start))).toMatch(/Trying again with plain kind.* the probe pod/);
    expect([await nodeImage(), await verdict()]).toEqual([expect.not.stringContaining('warm'), 'broken']);
    await must('faultdrill down');
  });

  testIfDrawn(
    'failed creation',
    'a failed creation keeps its logs without secrets, and plain kind follows',
    async () => {
      const { must, nodeImage, verdict } = userOf('docker');
      const failure = { FAIL_ONCE: 'kubeadm init', FAIL_DETAIL: `${proxy} and token: abcdef.0123456789abcdef` };
      const printed = oneLine(await must(`rm -f /run/has-failed; ${start}`, failure));
      const [, logs] = /Trying again with plain kind.* removed, are in (\S+)/.exec(printed) ?? [];
      expect(await must(`cat ${logs}/error.txt`), printed).toContain('the engine failed, with http://[removed]@');
      expect(await must(`cat ${logs}/*/serial.log`)).toContain('Multi-User System');
      expect(printed + (await must(`find ${logs} -type f | xargs cat`))).not.toMatch(
        /proxy-password|0123456789abcdef|PRIVATE KEY/,
      );
      expect(await must(`docker images --format '{{.Repository}}'; ls $FAULTDRILL_CACHE/images/*`)).not.toContain(
        'warm',
      );
      expect([await nodeImage(), await verdict()]).toEqual([expect.not.stringContaining('warm'), 'broken']);
      expect(await must(start)).not.toMatch(/Creating|Unpacking/);
      await must('faultdrill down');
    },
  );

  testIfDrawn('damaged archives', 'damaged archives are dropped, and the drill starts on the stock image', async () => {
    const { must, nodeImage } = userOf('podman');
    await must(`
      podman rmi $(podman images --quiet localhost/faultdrill-warm-node)
      for archive in $FAULTDRILL_CACHE/images/*/*/image.tar; do truncate --size 4000 $archive; done`);
    const printed = oneLine(await must('faultdrill start stale-target-port --seed 0'));
    expect(printed).toMatch(/Going on with the stock node image.*Going on without the cached archive of \S+ingress/);
    expect(await nodeImage()).not.toContain('warm');
    await must('faultdrill node -- sh -c "command -v vi"; faultdrill down');
  });
});
