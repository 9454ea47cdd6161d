// Judges whether the node would start as it runs now. It restarts nothing.
import type { Verifier } from '../../../src/api/app.ts';
import { backupFolder, differences, type NodeFacts } from '../../../src/cluster/baseline/node.ts';
import { guard } from '../../combinators.ts';
import type { ClusterContext, OwnCluster } from '../desired.ts';
import { apartFrom, listed, type Objection } from '../difference.ts';
import { judgeNodes, objectToNode } from './nodes.ts';

/** The services that must be running, and the files that they read although their unit does not name them. */
const services = { kubelet: '/etc/kubernetes/manifests/*.yaml', containerd: '/etc/containerd/config.toml' };

type Service = keyof typeof services;
const serviceNames = Object.keys(services) as Service[];

export function survivesReboot(cluster: OwnCluster): Verifier {
  const objection = async (context: ClusterContext) =>
    listed(await judgeNodes(context, cluster, (...args) => checkNode(cluster, ...args)));
  return guard('reboot', 'The node would work after a reboot', objection, { mitigation: true });
}

/** What the guard would say of the services' files, once a fix has touched one of them. */
export const serviceObjections = async (context: ClusterContext): Promise<Objection[]> =>
  (await Promise.all(serviceNames.map((name) => checkFiles(context, name, [])))).flat();

async function checkNode(cluster: OwnCluster, context: ClusterContext, before: NodeFacts, now: NodeFacts) {
  const changed = differences(before, now).filter((fact) => /^file \/(etc|usr|var\/lib\/kubelet)\//.test(fact));
  const found = serviceNames.map(async (name) => {
    if (!(`unit ${name}.service` in now)) return [objectToNode([name], `The ${name} service is not running.`)];
    // With the files of the new node, a service starts as it did then.
    const isChanged = changed.some((fact) => fact.includes(name) || /\/(service\.d|manifests)\//.test(fact));
    const objections = isChanged ? await checkFiles(context, name, changed) : [];
    // Only the most serious finding is reported, because the others follow from it.
    return apartFrom(cluster.untouched, objections).slice(0, 1);
  });
  const all = [disabledUnits(context, before, changed), checkStaticPods(context, changed), ...found];
  return (await Promise.all(all)).flat();
}

async function disabledUnits({ node }: ClusterContext, before: NodeFacts, changed: string[]): Promise<Objection[]> {
  if (!changed.some((fact) => fact.includes('/systemd/'))) return [];
  const units = Object.keys(before).flatMap(
    (fact) => /^file \/etc\/systemd\/system\/multi-user\.target\.wants\/([\w-]+)\.service$/.exec(fact)?.[1] ?? [],
  );
  const touched = units.filter((unit) => changed.some((fact) => fact.endsWith(`/${unit}.service`)));
  const states = await Promise.all(touched.map((unit) => node(`systemctl is-enabled ${unit} || true`)));
  return touched.flatMap((unit, index) =>
    states[index] === 'enabled'
      ? []
      : objectToNode([unit, 'enabled'], `The ${unit} service is not enabled, so it would not start at boot.`),
  );
}

const manifests = '/etc/kubernetes/manifests';

/** The kubelet reads every file there whose name does not begin with a dot, so also a backup. */
async function checkStaticPods({ node }: ClusterContext, changed: string[]): Promise<Objection[]> {
  if (!changed.some((fact) => fact.startsWith(`file ${manifests}/`))) return [];
  const printed = await node(`
    nameIn() { sed -n 's/^  name: //p' "$1" | head -n 1; }
    for file in ${manifests}/*; do
      [ -f "$file" ] || continue
      name=$(nameIn "$file")
      original=${manifests}/$name.yaml
      if [ -f "$original" ] && [ "$file" != "$original" ]; then
        echo "second $name $file"
      fi
      for path in $(sed -n 's/^ *path: //p' "$file" | grep -E '^/(tmp|run|var/run|dev/shm)/'); do
        grep -qsF "$path" "${backupFolder}$file" || echo "temporary $name $path"
      done
    done`);
  return [...printed.matchAll(/^(\w+) (\S*) (.+)$/gm)].map(([, kind = '', name = '', path]) =>
    objectToNode(
      [name, kind],
      kind === 'second'
        ? `${path} is a second manifest of the pod ${name}, and the kubelet may start either one. Move it out of that folder.`
        : `The static pod ${name} relies on ${path}, which a reboot would remove.`,
      { after: path },
    ),
  );
}

/**
 * A running service shows that its files work only if it was started from them, as they are now, and if they are on a
 * disk. The kernel makes those in /sys and /proc at every boot. The kubelet reads static pods at any time, so their age
 * does not matter.
 */
const inspection = (name: Service): string => `
  show() { systemctl show ${name} --value --property "$1"; }
  isOnDisk() { findmnt --noheadings --first-only --output TARGET --target "$1" | grep -Eqx '/|/var'; }
  commands=$(show ExecCondition,ExecStartPre,ExecStart,ExecStartPost)
  started=$(stat -c %.6Z /run/systemd/units/invocation:${name}.service)
  [ "$(show NeedDaemonReload)" = no ] || echo unloaded
  for program in $(echo "$commands" | sed -n 's/^{ path=\\(\\/[^ ]*\\) .* ignore_errors=no .*/\\1/p'); do
    [ -x "$program" ] || echo "missing $program"
  done
  arguments=$(tr '\\0' ' ' <"/proc/$(show MainPID)/cmdline" || true)
  named=$({ echo "$commands $arguments"; show Environment,EnvironmentFiles; } | grep -Eo '/[[:alnum:]_./-]+' | grep -Ev '^/(sys|proc)/' | sort -u)
  for file in $(show FragmentPath,DropInPaths) /etc/systemd/system/${name}.service.d $(
    for each in $named ${services[name]}; do [ ! -f "$each" ] || echo "$each"; done
  ); do
    [ -e "$file" ] || continue
    isOnDisk "$file" || echo "temporary $file"
    link=$file
    while [ -L "$link" ]; do
      isOnDisk "$(dirname "$link")" || echo "temporary $link"
      link=$(cd -P "$(dirname "$link")"; realpath --no-symlinks "$(readlink "$link")")
    done
    case $file in */manifests/*) continue ;; esac
    [ "$(stat -L -c %.6Z "$file" | tr -d .)" -le "$(echo "$started" | tr -d .)" ] || echo "newer $(realpath "$file")"
  done`;

async function checkFiles({ node }: ClusterContext, name: Service, changed: string[]): Promise<Objection[]> {
  const proof = `Run \`systemctl daemon-reload\` and \`systemctl restart ${name}\` to show that it still starts.`;
  const sentences: Record<string, (file: string) => string> = {
    missing: (file) =>
      `The ${name} service would fail at its next start, because it runs ${file}, which does not exist.`,
    temporary: (file) => `The ${name} service relies on ${file}, which a reboot would remove.`,
    unloaded: () => `The unit files of ${name} were changed after systemd read them. ${proof}`,
    newer: (file) => `${file} was changed after ${name} started. ${proof}`,
  };
  const isChanged = (file: string) => changed.some((fact) => `${fact}/`.startsWith(`file ${file}/`));
  const found = (await node(inspection(name)))
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([kind, file = '']) => kind !== 'newer' || isChanged(file));
  // The most serious come first.
  return Object.entries(sentences).flatMap(([kind, sentence]) =>
    found
      .filter(([each]) => each === kind)
      .map(([, file = '']) => objectToNode([name, kind], sentence(file), { after: file })),
  );
}
