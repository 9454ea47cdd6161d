import {
  commandsFor,
  type DrillContext,
  type FaultMaker,
  guard,
  isReady,
  lines,
  liveContainer,
  livePods,
  onNode,
  requires,
  resolveTarget,
} from 'faultdrill';
import { apiRepository, listTags, pullBackOff, registryHost, releasesOf } from '../_apps/bookshop/registry.ts';
import { docsAt } from '../_shared/docs.ts';
import { podList, podWarnings } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints } from '../_shared/symptoms.ts';
import { useRecreate } from '../_shared/workloads.ts';

export const fault: FaultMaker = (app, params) => {
  const { kind, name } = resolveTarget(app);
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

  return {
    id: 'wrong-image-tag',
    hop: 'pod',
    culprits: [{ kind, name }],
    spoilers: /\btags?\b|\bpull/i,

    prepareManifests: useRecreate,
    breakManifests(manifests) {
      manifests.container().image = wrong;
    },
    present: async (context) => (await liveContainer(context))?.image === wrong && !(await hasTag(context)),
    pending: async (context) => ((await hasTag(context)) ? pullBackOff(context) : undefined),
    checks: [
      guard(
        'release',
        'The newest release is running',
        async (context) => {
          const pods = (await livePods(context)).filter(isReady);
          const replies = await context.send(
            pods.map(({ status }) => ({
              protocol: 'http',
              host: status?.podIP ?? '',
              port: app.target.port,
              path: '/healthz',
            })),
          );
          return (
            !replies.every(({ body }) => body?.includes(`"${release}"`)) &&
            'The API runs an older release. The newest one still has to go out.'
          );
        },
        { mitigation: true },
      ),
    ],
    symptom: 'the pods never started',
    symptoms: noEndpoints,

    hints: [
      {
        text: `nginx has no ${name} pod to send requests to. List those pods, and read the STATUS column.`,
        ...podList(app, params, /ErrImagePull|ImagePullBackOff/),
      },
      {
        text: "ErrImagePull and ImagePullBackOff mean that the node could not get the image. There is no log, because no container has started. The pod's events have the registry's answer.",
        ...podWarnings(app, params, /not found/),
      },
      {
        text: `"not found" means that the registry answered, and has no tag ${wrongTag}. It is not a problem with the network or a password. Ask the registry which tags it has. Only the nodes can reach it at that address.`,
        run: listTags,
        shows: new RegExp(`"${release}"`),
      },
    ],

    fixes: [
      {
        title: 'Deploy the tag that the build pushed',
        run: setImage(right),
        tradeoff: 'It is one change. A tag can be moved to another image later, so it does not prove what is running.',
      },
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
      {
        title: 'give the image that tag on the node',
        run: lines(
          onNode(
            `ctr -n k8s.io images pull --plain-http ${right} >/dev/null`,
            `ctr -n k8s.io images tag ${right} ${wrong}`,
          ),
          restart(),
        ),
        verdict: 'workaround',
        caughtBy: 'pulls',
      },
      {
        title: 'go back to the previous release',
        run: setImage(`${apiRepository}:${previous}`),
        verdict: 'workaround',
        caughtBy: 'release',
      },
      {
        title: 'use the tag latest',
        run: setImage(`${apiRepository}:latest`),
        verdict: 'broken',
        caughtBy: 'endpoints',
      },
      {
        title: 'never pull',
        run: patchContainer({ imagePullPolicy: 'Never' }),
        verdict: 'broken',
        caughtBy: 'endpoints',
      },
    ],

    lesson: {
      cause: `The Deployment asked for the tag ${wrongTag}, but the build had pushed ${release}. The node could not pull the image, and the strategy Recreate had already stopped the old pods.`,
      blindSpot:
        'The API server does not check that an image exists, so `kubectl apply` succeeded. The pods had no log, because the error was only in their events.',
      prevention:
        'Let the pipeline write the tag or digest that it pushed, and wait for `kubectl rollout status`. With a rolling update, the old pods would have kept serving.',
      docs: docsAt('concepts/containers/images'),
    },
  };
};
