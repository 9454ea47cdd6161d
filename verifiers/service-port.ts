import type { DrillContext, Verifier } from '../src/api/app.ts';
import { readyEndpoints } from '../src/api/live.ts';
import { fail, type Observation, pass } from '../src/api/observation.ts';
import { dataOfSecret } from '../src/kube/objects.ts';
import { ownerOf } from '../src/kube/workload.ts';
import { isHttp } from '../src/traffic/protocols.ts';
import { expectedOf, type Question, type ReadSecret, requestOf } from '../src/traffic/question.ts';
import { counted } from '../src/util/text.ts';
import { answeredWithoutEndpoints, judgeReplies, noReadyEndpoints, noService, theService, times } from './replies.ts';

export interface ServicePortCheck {
  id: string;
  namespace: string;
  service: string;
  port: number;
  /** The workloads that may be behind the Service. The list is empty if the manifests do not show them. */
  workloads: string[];
  questions: Question[];
}

/** One port of an adopted app's Service answers through its ClusterIP, through its NodePort if it has one, and at each endpoint. */
export function servicePortAnswers(check: ServicePortCheck): Verifier {
  return {
    id: check.id,
    title: `${check.service} in ${check.namespace} answers on port ${check.port}`,
    kind: 'traffic',
    subject: { ...theService(check.service), namespace: check.namespace },
    // A program may need a while to notice that what it depends on is back.
    waitsFor: 'the app',
    observe: (context) => observe(context, check),
  };
}

/** The probe takes 200 requests at a time. */
const mostEndpoints = 100;

async function observe(context: DrillContext, check: ServicePortCheck): Promise<Observation> {
  const kube = context.kube.in(check.namespace);
  const service = await kube.get('Service', check.service);
  if (!service) return noService(check.service);
  const { clusterIP = 'None', ports = [] } = service.spec;
  const isUdp = check.questions[0]?.protocol === 'udp';
  const port = ports.find((each) => each.port === check.port && (each.protocol === 'UDP') === isUdp);
  const endpoints = port
    ? (await readyEndpoints({ ...context, kube }, check.service, port)).slice(0, mostEndpoints)
    : [];
  const direct = endpoints.map(({ address, port = check.port }) => ({ host: address, port }));
  const [node] = port?.nodePort ? await kube.list('Node') : [];
  const nodeAddress = node?.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  // A caller of a headless Service connects to the addresses that its name has.
  const host = clusterIP === 'None' ? `${check.service}.${check.namespace}.svc.cluster.local.` : clusterIP;
  if (clusterIP === 'None' && direct.length === 0) return noReadyEndpoints;
  const ways = {
    requests: times(3, { host, port: clusterIP === 'None' ? (direct[0]?.port ?? check.port) : check.port }),
    'requests to the NodePort': nodeAddress && port?.nodePort ? [{ host: nodeAddress, port: port.nodePort }] : [],
    endpoints: direct,
  };
  const readSecret: ReadSecret = async (name, key) => {
    const secret = await kube.get('Secret', name);
    return secret && dataOfSecret(secret)[key];
  };
  const failures = check.questions.flatMap((question) =>
    Object.entries(ways).map(async ([noun, addresses]) => {
      if (addresses.length === 0) return undefined;
      const request = await requestOf(question, readSecret);
      const replies = await context.send(addresses.map((address) => ({ ...request, ...address })));
      const when = isHttp(question.protocol) ? `GET ${question.path ?? '/'}: ` : '';
      return judgeReplies(replies, expectedOf(question), noun, when);
    }),
  );
  const failure = (await Promise.all(failures)).find(Boolean);
  if (failure) return failure;

  if (check.workloads.length === 0) return pass('Every request was answered.');
  if (endpoints.length === 0) return answeredWithoutEndpoints;
  const pods = await kube.list('Pod');
  const isOwn = (name?: string) =>
    check.workloads.includes(ownerOf(pods.find(({ metadata }) => metadata.name === name)) ?? name ?? '');
  return endpoints.every(({ pod }) => isOwn(pod))
    ? pass(`Every request was answered; ${counted(endpoints.length, 'endpoint')} heard from.`)
    : fail(`Something other than ${check.workloads.join(' or ')} answered.`, 'another app');
}
