import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  lines,
  onNode,
  requires,
  resolveTarget,
} from 'faultdrill';
import { apiRepository, listTags, pullBackOff, registryHost, releasesOf } from '../_apps/bookshop/registry.ts';
import { fromThePipeline, imageFault } from '../_faults/images.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';
import { askReadyPods, useRecreate } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { name } = resolveTarget(app);
  const { kubectl, workload, patchContainer, restart } = commandsFor(params, app);
  const [, previous, release] = releasesOf(params);
  const right = `${apiRepository}:${release}`;
  requires(healthyManifests(app).container().image === right, 'a target whose image comes from the registry');
  const wrongTag = params.draw.pick('tag', [
    `v${release}`,
    release.replace(/\.0$/, ''),
    `${release}-final`,
    release.replaceAll('.', '-'),
  ]);
  const wrong = `${apiRepository}:${wrongTag}`;
  const setImage = (image: string) => `${kubectl} set image ${workload} ${name}=${image}`;
  const manifestUrl = (tag: string) => `${registryHost}/v2/bookshop/api/manifests/${tag}`;
  const accept =
    '-H "Accept: application/vnd.docker.distribution.manifest.v2+json, application/vnd.oci.image.manifest.v1+json"';
  const hasTag = async ({ node }: DrillContext) =>
    (await node(`curl -s ${registryHost}/v2/bookshop/api/tags/list || true`)).includes(`"${wrongTag}"`);
  const base = imageFault(app, params, {
    wrong,
    status: /ErrImagePull|ImagePullBackOff/,
    meaning: 'ErrImagePull and ImagePullBackOff mean that the node could not get the image.',
    prevention: `${fromThePipeline} With a rolling update, the old pods would have kept serving.`,
  });

  return {
    ...base,
    id: 'wrong-image-tag',
    prepareManifests: useRecreate,
    present: async (context) => (await base.present(context)) && !(await hasTag(context)),
    pending: async (context) => ((await hasTag(context)) ? pullBackOff(context) : undefined),
    checks: [
      guard(
        'release',
        'The newest release is running',
        async (context) =>
          !(await askReadyPods(context, { path: '/healthz' })).every(({ body }) => body?.includes(`"${release}"`)) &&
          'The API runs an older release. The newest one still has to go out.',
        { mitigation: true },
      ),
    ],

    hints: [
      base.hints[0],
      { ...base.hints[1], shows: /not found/ },
      {
        text: `"not found" means that the registry answered, and has no tag ${wrongTag}. It is not a problem with the network or a password. Ask the registry which tags it has. Only the nodes can reach it at that address.`,
        run: listTags,
        shows: new RegExp(`"${release}"`),
      },
    ],

    fixes: [
      ...base.fixes,
      {
        title: 'Deploy that image by its digest',
        run: lines(
          `digest=$(${onNode(`curl -sI ${accept} ${manifestUrl(release)} | grep -io "sha256:[0-9a-f]*" | head -n 1`)} | tr -d '\\r')`,
          setImage(`${apiRepository}@$digest`),
        ),
        tradeoff: 'A digest names exactly one image for ever, but people cannot read the version from it.',
      },
    ],
    shortcuts: [
      workaround(
        'give the image that tag on the node',
        lines(
          onNode(
            `ctr -n k8s.io images pull --plain-http ${right} >/dev/null`,
            `ctr -n k8s.io images tag ${right} ${wrong}`,
          ),
          restart(),
        ),
        'pulls',
      ),
      workaround('go back to the previous release', setImage(`${apiRepository}:${previous}`), 'release'),
      stillBroken('use the tag latest', setImage(`${apiRepository}:latest`), 'endpoints'),
      stillBroken('never pull', patchContainer({ imagePullPolicy: 'Never' }), 'endpoints'),
    ],

    lesson: {
      ...base.lesson,
      cause: `The Deployment asked for the tag ${wrongTag}, but the build had pushed ${release}. The node could not pull the image, and the strategy Recreate had already stopped the old pods.`,
    },
  };
};
