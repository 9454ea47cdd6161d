import {
  type App,
  clusterIp,
  type DrillContext,
  endpointSlice,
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
    checks: [endpointSlice(route), clusterIp(route), visitCounter(name, oldEntry, visits)],
  };
  return editApp(app, useLoopbackProbe);
}

/** Reads the node, so it works while the app does not. */
export async function lostEntries({ node }: DrillContext): Promise<string | undefined> {
  const files = await node(`grep -rlF ${quote(oldEntry)} ${dataFolder} || true`);
  return files ? undefined : "The guestbook's entries are gone.";
}

export const inGuestbook = storiesAbout('guestbook', guestbook);
