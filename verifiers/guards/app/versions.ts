import type { App, DrillContext } from '../../../src/api/app.ts';
import { ownedBy } from '../../../src/api/manifests.ts';
import { contextIn } from '../../../src/api/namespaces.ts';
import { mainContainer, templateOf } from '../../../src/api/target.ts';
import { isImage, parseImage } from '../../../src/kube/image.ts';
import { isWorkload } from '../../../src/kube/kinds.ts';
import type { Container, KubeObject, PodTemplate } from '../../../src/kube/objects.ts';
import { getWorkload } from '../../../src/kube/workload.ts';
import { type DesiredState, inBoth } from '../desired.ts';
import { type Objection, objectTo, refTo } from '../difference.ts';

export const allContainers = ({ spec }: PodTemplate): Container[] => [
  ...(spec.initContainers ?? []),
  ...spec.containers,
];

/** A container, and the pod template that it is in. */
export interface Placed {
  container: Container;
  template: PodTemplate;
}

/** A container of the player's that the app has both with and without its faults. */
export interface Original {
  /** Such as "Container proxy of catalog". */
  title: string;
  workload: KubeObject;
  healthyWorkload: KubeObject;
  isMain: boolean;
  healthy: Placed;
  deployed: Placed;
}

export function originalContainers(app: App, desired: DesiredState): Original[] {
  return inBoth(desired)
    .filter((pair) => isWorkload(pair.healthy) && ownedBy(app)(pair.healthy))
    .flatMap(({ healthy, deployed: workload }) => {
      const [before, template, { name }] = [templateOf(healthy), templateOf(workload), workload.metadata];
      return allContainers(template).flatMap((container) => {
        const twin = allContainers(before).find((each) => each.name === container.name);
        if (!twin) return [];
        return {
          title: `${template.spec.containers.includes(container) ? 'Container' : 'Init container'} ${container.name} of ${name}`,
          workload,
          healthyWorkload: healthy,
          isMain: container === mainContainer(template, app.target, name),
          healthy: { container: twin, template: before },
          deployed: { container, template },
        };
      });
    });
}

export interface Versions extends Original {
  liveWorkload: KubeObject;
  /** It is missing if the workload no longer has the container. */
  live?: Placed;
}

/** Adds the live version of each container. Workloads that are gone are left out, because `lasts` reports them. */
export async function withLiveVersions(context: DrillContext, originals: Original[]): Promise<Versions[]> {
  const workloads = [...new Set(originals.map(({ workload }) => workload))];
  const found = await Promise.all(
    workloads.map(({ kind, metadata }) =>
      getWorkload(contextIn(context, metadata.namespace).kube, kind, metadata.name),
    ),
  );
  return originals.flatMap((original) => {
    const liveWorkload = found[workloads.indexOf(original.workload)];
    if (!liveWorkload) return [];
    const template = templateOf(liveWorkload);
    const container = findAgain(original, template);
    return { ...original, liveWorkload, live: container && { container, template } };
  });
}

/** A container may have been renamed. Then it has a new name, and runs the same program. */
function findAgain({ healthy, deployed }: Original, template: PodTemplate): Container | undefined {
  const isNew = ({ name }: Container) => !allContainers(deployed.template).some((each) => each.name === name);
  const live = allContainers(template);
  return (
    live.find(({ name }) => name === deployed.container.name) ??
    live.find((each) => isNew(each) && [healthy, deployed].some(({ container }) => runsProgramOf(container, each)))
  );
}

const wordsOf = ({ command = [], args = [] }: Container): string[] => [...command, ...args];

/** An image's name without its registry, tag or digest, all of which a fix may change. */
const repositoryOf = ({ image }: Container): string =>
  isImage(image) ? baseName(parseImage(image).repository) : image;

/** Shell text that ignores a failure, or that ends a script before its work. */
const ignoresFailure = /(\|\||;|\n)\s*(true|:|exit 0|echo\b[^\n;]*)\s*$|^\s*exit( 0)?\s*(;|\n)/;
const shells = /^(.*\/)?(ba|da|a)?sh$/;

/**
 * Whether `changed` still runs the program of `original`. Flags and their values may differ, and a shell may be put
 * around the program. A script must keep the name of each program that it ran, and must not begin to ignore failure.
 */
export function runsProgramOf(original: Container, changed: Container): boolean {
  const [before, after] = [wordsOf(original), wordsOf(changed)];
  const mayIgnoreFailure = before.some((word) => ignoresFailure.test(word));
  if (!mayIgnoreFailure && after.some((word) => ignoresFailure.test(word))) return false;

  const isScript = shells.test(before[0] ?? '') && /^-\w*c/.test(before[1] ?? '');
  const programs = isScript ? programsIn(before[2] ?? '') : before.slice(0, 1).filter((word) => !word.startsWith('-'));
  const tokens = after.flatMap((word) => word.split(/[\s;&|()'"`]+/)).map(baseName);
  if (!programs.every((program) => tokens.includes(baseName(program)))) return false;
  // Without a command, the image decides what runs.
  if (original.command) return true;
  return repositoryOf(original) === repositoryOf(changed) && (!changed.command || programs.length > 0);
}

const baseName = (path: string): string => path.replace(/.*\//, '');
const shellWords = /^(echo|printf|sleep|set|cd|true|exit|done|fi|esac|for|case|test)$/;

const programsIn = (script: string): string[] =>
  script
    .split(/[\n;&|]+/)
    .flatMap(
      (command) => /^\s*(?:(?:until|while|if|then|else|do|exec|!)\s+)*([\w./-]+)(?:\s|$)/.exec(command)?.[1] ?? [],
    )
    .filter((word) => !shellWords.test(word) && !/^(do|then|else|\d+)$/.test(word));

/** An objection to a part of the container. `what` completes the sentence that its title begins. */
export const objectToContainer = (
  { title, workload, deployed }: Original,
  path: string[],
  what: string,
  after?: unknown,
): Objection =>
  objectTo(refTo(workload), ['containers', deployed.container.name, ...path], `${title} ${what}.`, { after });
