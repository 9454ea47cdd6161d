import {
  type App,
  clusterIp,
  type DrillContext,
  endpointSlice,
  guard,
  quote,
  readManifests,
  type ScenarioParams,
  sampleProgram,
  visitCounter,
} from 'faultdrill';
import { storiesAbout } from '../_shared/story.ts';
import { useLoopbackProbe } from '../_shared/workloads.ts';
import { buildOf } from './build.ts';
import { editApp } from './variants.ts';

export const dataFolder = '/var/data/guestbook';
export const guestbookUser = ({ draw }: ScenarioParams): number => draw.number('uid', 1000, 1001, 1999);

const oldEntry = 'Lovely little site. Back next week!';

const staysPrivate = guard('private', 'The data stays private', async ({ node }) => {
  const printed = await node(`stat -c %a ${dataFolder} ${dataFolder}/guestbook.json 2>/dev/null || true`);
  const [folder = 0, file = 0] = printed.split('\n').map((mode) => Number.parseInt(mode, 8));
  if (!(folder & 0o001)) return undefined;
  if ((folder | file) & 0o002)
    return 'Every user on the node, and every pod that mounts the directory, can now change the data.';
  return (file & 0o004) !== 0 && 'Every user on the node can now read the data.';
});

/**
 * A web page, `guestbook`, on the drill's NodePort. It keeps its entries and a visit count in a hostPath volume, so it
 * needs a node of its own and cannot run on a shared cluster. The target is its Deployment, which has one replica.
 */
export function guestbook(params: ScenarioParams): App {
  const name = 'guestbook';
  const { namespace, nodePort, images, draw } = params;
  const { build, port } = buildOf(params);
  const uid = guestbookUser(params);
  const visits = draw.number('visits', 41, 100, 9000);
  const data = sampleProgram.pageData(visits, [oldEntry]);
  // These checks request the health path, so that only the `visitCounter` check adds to the visit count.
  const route = { service: name, port: 80, app: name, path: sampleProgram.healthPath };
  const values = { namespace, nodePort, image: images.app, path: dataFolder, uid, build, port };
  const app: App = {
    team: name,
    needs: ['node', 'cluster'],
    target: { name, kind: 'Deployment', port, servicePort: 80 },
    goal: `\`curl ${params.url}\` shows the guestbook with its entries, and its "Visits:" count goes up with each request.`,
    manifests: readManifests(new URL('guestbook.yaml', import.meta.url), values),
    async prepare({ node }) {
      await node(
        `mkdir -p ${dataFolder}; cd ${dataFolder}; echo ${quote(data)} >guestbook.json; chmod -R go= .; chown -R ${uid}:${uid} .`,
      );
    },
    checks: [endpointSlice(route), clusterIp(route), visitCounter(name, oldEntry, visits), staysPrivate],
  };
  return editApp(app, useLoopbackProbe);
}

/** Reads the node, so it works while the app does not. */
export async function lostEntries({ node }: DrillContext): Promise<string | undefined> {
  const files = await node(`grep -rlF ${quote(oldEntry)} ${dataFolder} || true`);
  return files ? undefined : "The guestbook's entries are gone.";
}

export const inGuestbook = storiesAbout('guestbook', guestbook);
