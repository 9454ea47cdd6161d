import { realpathSync } from 'node:fs';
import { messageOf } from '../../kit/problem.ts';
import { onPath, run } from '../run.ts';
import { blocker, type Finding, ok, warning } from '../supply.ts';

export interface EngineReport {
  /** Set if the engine answers. */
  path?: string;
  findings: Finding[];
}

/** What matters of `docker info` and of `podman info`. */
export interface EngineInfo {
  OSType?: string;
  MemTotal?: number;
  CgroupVersion?: string;
  CgroupDriver?: string;
  SecurityOptions?: string[] | null;
  ServerErrors?: string[];
  host?: { memTotal?: number; cgroupVersion?: string; cgroupControllers?: string[]; security?: { rootless?: boolean } };
}

/** The first of Docker and Podman that answers, or why neither does. */
export async function findEngine(): Promise<EngineReport> {
  const silent: Finding[] = [];
  for (const name of ['docker', 'podman']) {
    const report = await ask(name);
    if (report.path) return report;
    silent.push(...report.findings);
  }
  const none = blocker('Neither docker nor podman is on PATH.', 'Install Docker or Podman.');
  return { findings: silent.length > 0 ? silent : [none] };
}

async function ask(name: string): Promise<EngineReport> {
  const path = onPath(name);
  if (!path) return { findings: [] };
  // Checked first, so that choosing a supply contacts no other machine.
  const address = await addressOf(name, path);
  if (isRemote(address)) {
    const cure = 'Unset DOCKER_HOST or CONTAINER_HOST, or switch to a local context: drills publish ports on loopback.';
    return { findings: [blocker(`${name} points at another machine (${address}).`, cure)] };
  }
  try {
    const info: EngineInfo = JSON.parse(await run(path, ['info', '--format', '{{json .}}'], { seconds: 15 }));
    if (info.ServerErrors?.length) throw new Error(info.ServerErrors.join(' '));
    // Podman's stand-in for the docker command is better used under its own name.
    if (name === 'docker' && info.host) return { findings: [] };
    return { path, findings: [ok(`${name} answers.`), ...judgeEngine(info, realpathSync(path))] };
  } catch (error) {
    const finding = /permission denied/i.test(messageOf(error))
      ? blocker(`You may not use ${name}'s socket.`, 'Run `sudo usermod -aG docker $USER`, then log in again.')
      : blocker(`${name} is installed, but no engine answers.`, `Start it: ${howToStart[name]}.`);
    return { findings: [finding] };
  }
}

const howToStart: Record<string, string> = {
  docker: 'open Docker Desktop, or run `sudo systemctl start docker`',
  podman: 'run `podman machine start`',
};

async function addressOf(name: string, path: string): Promise<string> {
  if (name === 'podman') return process.env.CONTAINER_HOST ?? '';
  const inspect = ['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}'];
  return process.env.DOCKER_HOST || run(path, inspect, { seconds: 10 }).catch(() => '');
}

export function isRemote(address: string): boolean {
  return /^(tcp|ssh|https?):/.test(address) && !/\/\/([^@/]*@)?(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/.test(address);
}

export function judgeEngine(info: EngineInfo, realPath: string): Finding[] {
  const findings: Finding[] = [];
  const rootless = info.host?.security?.rootless || info.SecurityOptions?.some((option) => option.includes('rootless'));
  const v2 = (info.host?.cgroupVersion ?? info.CgroupVersion ?? '').endsWith('2');
  const controllers = info.host?.cgroupControllers;
  const delegated = controllers
    ? ['cpu', 'memory', 'pids'].every((name) => controllers.includes(name))
    : info.CgroupDriver !== 'none';
  if (rootless && !(v2 && delegated)) {
    const cure = 'Follow https://kind.sigs.k8s.io/docs/user/rootless/ or use an engine that runs as root.';
    findings.push(blocker('A rootless engine needs cgroup v2 with its controllers delegated.', cure));
  }
  if (info.OSType === 'windows')
    findings.push(blocker('The engine runs Windows containers.', 'Switch it to Linux containers.'));
  if ((info.host?.memTotal ?? info.MemTotal ?? Infinity) < 1.9 * 2 ** 30) {
    findings.push(warning('The engine has less than 2 GiB of memory.', 'Give its virtual machine 4 GiB.'));
  }
  if (realPath.includes('/snap')) {
    const cure = 'faultdrill hands it no paths, but if a step fails on one, install Docker from its own packages.';
    findings.push(warning("Snap's Docker cannot see /tmp or hidden folders.", cure));
  }
  return findings;
}
