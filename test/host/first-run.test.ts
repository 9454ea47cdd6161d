import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { share } from '../support/cluster.ts';
import { step } from '../support/step.ts';
import { startMachine } from './support/machine.ts';
import { imageAt, proxy, proxyPassword } from './support/user.ts';

let machine;

/** Gives a suite a new machine, on which nothing has been pulled. */
function useNewMachine() {
  beforeAll(async () => {
    machine = await startMachine();
    const proxies = { default: { httpProxy: proxy, httpsProxy: proxy } };
    await userOf('docker').must(`
    mkdir ~/.docker; echo '${JSON.stringify({ proxies })}' >~/.docker/config.json
    printf '#!/bin/sh\\nexec node ~/faultdrill/dist/src/cli/main.js "$@"\\n' >/opt/spy/faultdrill; chmod +x /opt/spy/faultdrill
    setfattr -n user.com.apple.provenance -v 1 dist/workload.mjs`);
  });
  afterAll(async () => {
    await machine?.stop();
    machine = undefined;
  });
}

/** Each engine gets a separate home and cache. */
function userOf(engine, defaults = {}) {
  const folders = { FAULTDRILL_HOME: `/root/${engine}/home`, FAULTDRILL_CACHE: `/root/${engine}/cache` };
  const sh = (commands, env = {}) =>
    machine.sh(commands, { KIND_EXPERIMENTAL_PROVIDER: engine, ...folders, ...defaults, ...env });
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
const anyFallback = /plain kind|Continuing with|will have no|Replacing/;
const pulledIn = (printed) => [...printed.matchAll(/✓ Pulling registry\.test:\d+\/(\w+)/g)].map(([, name]) => name);
/** A first run takes several minutes, so CI plays it on one engine, which the seed chooses. */
const firstRuns = share([
  ['docker', withoutSpeedUpsOnDocker],
  ['podman', withoutSpeedUpsOnPodman],
]);
/** The slow cases after the first drill. CI runs a seeded sample of them. */
const damage = { docker: ['failed creation', 'damaged node image'], podman: ['damaged archives'] };
const selected = share(
  firstRuns.flatMap(([engine]) => [
    `next drill on ${engine}`,
    `game day on ${engine}`,
    `real programs on ${engine}`,
    ...damage[engine],
  ]),
);
// The step with damaged archives needs the archive that Podman's next drill creates.
if (selected.includes('damaged archives')) selected.push('next drill on podman');
const stepIfSelected = (what, name, body) => selected.includes(what) && step(name, body);
/** Docker turns this on, and it then drops traffic between Podman's containers. */
const firewallOnBridges = (isOn) => `sysctl -w net.bridge.bridge-nf-call-iptables=${Number(isOn)}`;
const oneLine = (printed) => printed.replace(/\s+/g, ' ');

describe('a start that cannot get its images', () => {
  useNewMachine();

  describe.each(['docker', 'podman'])('on %s', (engine) => {
    const { sh, must } = userOf(engine);

    test.each([
      ['a mirror that needs a login', 'node', 5001, `requires a login.* Run \`${engine} login registry.test:5001\``],
      ['an index without this platform', 'foreign', 5000, 'no build for linux/.* `skopeo copy --all`'],
      ['an image of another platform', 'foreignAlone', 5000, 'no build for linux/.* `skopeo copy --all`'],
      // Podman retries for two minutes before it reports a rate limit, so test/cluster covers its message instead.
      ...(engine === 'docker' ? [['a rate limit', 'node', 5002, 'pull rate limit of.* for a higher limit']] : []),
    ])('%s is reported with its fix', async (_what, name, port, fix) => {
      const { exitCode, all } = await sh(start, { FAULTDRILL_NODE_IMAGE: imageAt(machine.digests, name, port) });
      expect([exitCode, oneLine(all)]).toEqual([3, expect.stringMatching(fix)]);
    });

    test('a full disk under the cache is found before anything is pulled', async () => {
      const small = 'mkdir -p /run/small; mount -t tmpfs -o size=20m tmpfs /run/small; trap "umount /run/small" EXIT';
      const { exitCode, all } = await sh(`${small}; ${start}`, { FAULTDRILL_CACHE: '/run/small' });
      expect([exitCode, all]).toEqual([3, expect.stringMatching(/^faultdrill: \/run\/small has 0\.0 GB free/)]);
    });

    test("a pull uses the user's login for the mirror", async () => {
      await must(`${engine} login -u player -p registry-password registry.test:5001`);
      onTestFinished(() => must(`${engine} logout registry.test:5001`));
      const env = { FAULTDRILL_NODE_IMAGE: imageAt(machine.digests, 'toolbox', 5001) };
      const { exitCode, all } = await sh(start, env);
      expect([exitCode, pulledIn(all)], all).toEqual([2, ['toolbox']]);
      expect(all).toContain('is not a kind node image');
      await must(`${engine} rmi ${env.FAULTDRILL_NODE_IMAGE}`);
    });
  });
});

describe.each(firstRuns)('a first run on %s', (engine, withoutSpeedUps) => {
  useNewMachine();

  // Each step uses the images, the caches or the cluster that the steps before it have created.
  test('plays drills, and then plays without the speed-ups', { timeout: 2_400_000 }, async () => {
    await firstRun(engine);
    await withoutSpeedUps();
  });
});

async function firstRun(engine) {
  const { sh, must, verdict, nodeImage, solvesLabelTypo } = userOf(engine);
  const earlyExecs = 'cat /srv/early-execs 2>/dev/null || true';
  // After this pull, Docker's containerd store has the app's files, so it never downloads the app's own layer.
  await must(`${engine} pull ${imageAt(machine.digests, 'twin')}`);

  await step('npm start continues after an interruption, and pulls only what the drill needs', async () => {
    // Use a new log file, because `grep` may read it before the background command has truncated it.
    const killed = await must(`
      log=$(mktemp)
      ${start} >$log 2>&1 &
      until grep -q 'Pulling.*/app' $log || ! kill -0 $!; do sleep 0.1; done
      kill -9 $!; cat $log`);
    expect(killed).toMatch(/✓ Pulling \S+node \(\d+ MB.*✓ Downloading kind \S+ \(\d+ MB/s);

    const printed = await must('npm start -- label-typo --seed 0');
    expect(printed).toContain('The outage is confirmed');
    expect(printed).not.toMatch(anyFallback);
    expect(printed).not.toMatch(/Downloading|Pulling \S+\/(node|toolbox|ingress)/);
    expect(await must(`${engine} images --format '{{.Repository}}'`)).not.toMatch(
      /toolbox|ingress|nginx|postgres|redis/,
    );
    expect(await must('grep -c "CONNECT registry.test:5000" /srv/proxy.log')).not.toBe('0');
    expect(await nodeImage()).toContain('faultdrill-warm-node');
    expect(JSON.parse(await must('faultdrill status --json')).kubernetes).toBe('1.34');
  });

  await step('no command ran on the node before systemd was up', async () => {
    expect(await must(`${earlyExecs}; faultdrill node -- cat /kind/early-commands 2>/dev/null`)).toBe('');
  });

  await step('no image, container, archive or stored file contains the proxy settings', async () => {
    const kept = await must(`
      ${engine} inspect $(${engine} ps --all --quiet 2>/dev/null) $(${engine} images --format '{{.ID}}' 2>/dev/null)
      for archive in $FAULTDRILL_CACHE/images/*/app-*/image.tar; do tar -xOf $archive config.json; done
      faultdrill node -- sh -c 'env; systemctl show-environment'
      grep -rl ${proxyPassword} $FAULTDRILL_HOME || true`);
    expect(kept).toContain('main.mjs');
    expect(kept).not.toMatch(new RegExp(`${proxyPassword}|127.0.0.1:3128|^/root/`, 'm'));
  });

  await step("the player has an editor and a pager on the node, and the drill's shell reaches localhost", async () => {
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

  await step('the toolbox is pulled when the player first uses it', async () => {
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

  await step('the drill is solved', solvesLabelTypo);

  // Each engine plays one of the two drills that depend most on the node image.
  const next = engine === 'docker' ? 'broken-cluster-dns' : 'stale-target-port';
  await stepIfSelected(`next drill on ${engine}`, `${next} starts next on the same cluster`, async () => {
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

  await stepIfSelected(
    `game day on ${engine}`,
    'a team solves a round in its terminal, which needs `script`',
    async () => {
      await must(`faultdrill down; ${firewallOnBridges(engine === 'docker')}`);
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
    },
  );

  await stepIfSelected(
    `real programs on ${engine}`,
    'the real programs run, on three nodes and from a registry',
    async () => {
      // This machine drops DNS queries, and a worker asks Podman for the control plane's address.
      await must("iptables -I INPUT -i 'podman+' -p udp --dport 53 -j ACCEPT");
      const before = engine === 'podman' ? await failsBehindFirewall() : '';
      const printed = [];
      for (const id of ['untolerated-taint', 'wrong-image-tag']) {
        printed.push(await must(`faultdrill start ${id} --seed 0`));
        await must('faultdrill solve --yes');
        expect(await verdict()).toBe('solved');
      }
      expect(printed.join('')).not.toMatch(anyFallback);
      expect(printed.join('')).not.toContain('firewall');
      expect(pulledIn(before + printed[0]).sort()).toEqual(['api', 'nginx', 'postgres', 'redis']);
      expect(pulledIn(printed[1])).toEqual(['registry']);
    },
  );

  await step('down leaves no container and no volume', async () => {
    await must('faultdrill down');
    expect(await must(`(${engine} ps --all --quiet; ${engine} volume ls --quiet) 2>/dev/null`)).toBe('');
  });

  await step('no later command ran on a node before systemd was up', async () => {
    expect(await must(earlyExecs)).toBe('');
  });
}

/** Starts three nodes whose answers the firewall drops, and then runs the fix that faultdrill prints. */
async function failsBehindFirewall() {
  const { sh, must } = userOf('podman');
  // Without this rule, Docker's firewall drops everything, and kubeadm waits for minutes.
  await must(`${firewallOnBridges(true)}; iptables -I DOCKER-USER -i 'podman+' -o 'podman+' -j ACCEPT`);
  const { exitCode, all } = await sh('faultdrill start untolerated-taint --seed 0');
  const [, fix] = /traffic between the nodes: .*firewall.* run `(.*?)`/.exec(oneLine(all)) ?? [];
  expect([exitCode, fix], all).toEqual([3, firewallOnBridges(false)]);
  expect(all).not.toMatch(anyFallback);
  await must(`iptables -D DOCKER-USER 1; ${fix}`);
  return all;
}

async function withoutSpeedUpsOnDocker() {
  await step("FAULTDRILL_PLAIN=1 plays a drill on the unmodified image, with kind's snapshotter for ZFS", async () => {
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

  await stepIfSelected(
    'damaged node image',
    'if the probe pod does not run, the drill starts on plain kind',
    async () => {
      const folders = { FAULTDRILL_HOME: '/root/damaged/home', FAULTDRILL_CACHE: '/root/damaged/cache' };
      const { must, nodeImage, verdict } = userOf('docker', folders);
      await must(`
      for warm in $(docker images --format '{{.Repository}}:{{.Tag}}' localhost/faultdrill-warm-node); do
        printf 'FROM %s\\nRUN rm /kind/layers/*/app/main.mjs' $warm | docker build --network none --tag $warm -
      done`);
      expect(oneLine(await must(start))).toMatch(/Trying again with plain kind.* the probe pod/);
      expect([await nodeImage(), await verdict()]).toEqual([expect.not.stringContaining('warm'), 'broken']);
      await must('faultdrill down');
    },
  );

  await stepIfSelected(
    'failed creation',
    'a failed creation saves its logs without secrets, and is retried with plain kind',
    async () => {
      const { must, nodeImage, verdict } = userOf('docker');
      // With a saved cluster kubeadm would not run. The real programs have a derived image that this start does not use.
      await must(`docker images --quiet localhost/faultdrill-warm-node | xargs -r docker rmi --force
        rm -rf $FAULTDRILL_CACHE/images/*/*warm* $FAULTDRILL_HOME/drills/default/saved`);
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
}

async function withoutSpeedUpsOnPodman() {
  await stepIfSelected('damaged archives', 'a drill starts despite damaged archives', async () => {
    const { must, nodeImage } = userOf('podman');
    await must(`
      podman rmi $(podman images --quiet localhost/faultdrill-warm-node)
      for archive in $FAULTDRILL_CACHE/images/*/*/image.tar; do truncate --size 4000 $archive; done`);
    const printed = oneLine(await must('faultdrill start stale-target-port --seed 0'));
    expect(printed).toMatch(
      /Continuing with the unmodified node image.*Continuing without the cached archive of \S+ingress/,
    );
    expect(await nodeImage()).not.toContain('warm');
    await must('faultdrill node -- sh -c "command -v vi"; faultdrill down');
  });
}
