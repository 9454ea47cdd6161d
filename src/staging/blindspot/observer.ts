// Looks at the real Service or at a shadow of it: with `check`, with the usual signals, and with the user's gates.

import type { Ingress, Labels } from '../../kube/objects.ts';
import { Problem, UsageProblem } from '../../util/problem.ts';
import { check } from '../check/check.ts';
import { type JobProber, jobProber } from '../check/prober.ts';
import { howToAsk } from '../check/question.ts';
import type { ServiceReport } from '../check/result.ts';
import { type PortSettings, settingsForPort, settingsOf } from '../check/settings.ts';
import { portStateOf, readyEndpointsOf } from '../check/snapshot.ts';
import type { ClusterConnection } from '../connection.ts';
import type { BlindspotOptions, Experiment } from './experiment.ts';
import { type GateResult, runGate } from './gate.ts';
import type { GateVerdict, Signals } from './result.ts';
import { shadowHost } from './shadow-objects.ts';
import { readUsualSignals } from './signals.ts';

export class Observer {
  readonly cluster: ClusterConnection;
  readonly experiment: Experiment;
  readonly options: BlindspotOptions;
  readonly namespace: string;
  /** The kubeconfig that the gates get. */
  readonly #kubeconfig: string;
  prober: JobProber;
  /** How the real Service's ports were asked. */
  asked: ServiceReport['asked'] = [];

  constructor(cluster: ClusterConnection, experiment: Experiment, options: BlindspotOptions, kubeconfig: string) {
    this.cluster = cluster;
    this.experiment = experiment;
    this.options = options;
    this.namespace = experiment.snapshot.namespace;
    this.#kubeconfig = kubeconfig;
    this.prober = jobProber(cluster, options);
  }

  /** Throws unless the real Service passes. */
  async requireHealthy(): Promise<ServiceReport> {
    const { service } = this.experiment.entry;
    const first = await this.check(service);
    if (first.status === 'fail')
      throw new UsageProblem(
        `Service ${service} is already unhealthy, so nothing was broken. ${first.message}`,
        `\`faultdrill check ${this.namespace}/${service}\` shows where requests fail.`,
      );
    if (first.status !== 'pass')
      throw new Problem(
        `faultdrill could not confirm that ${service} is healthy, so nothing was broken. ${first.message}`,
        first.fix ?? 'Choose a Service that answers.',
      );
    this.asked = first.asked;
    return first;
  }

  /** A shadow is asked exactly as the real Service was. */
  async check(name: string, wait = 0): Promise<ServiceReport> {
    const { namespace, options } = this;
    const isReal = name === this.experiment.entry.service;
    const config = isReal ? options.config : { services: { [name]: { ports: this.#portSettings() } } };
    const report = await check(this.cluster, this.prober, [{ namespace, name }], { ...options, config, wait });
    return report.services[0] as ServiceReport;
  }

  #portSettings(): Record<string, PortSettings> {
    const { service, snapshot } = this.experiment;
    const entries = (service.spec.ports ?? []).flatMap((port) => {
      const settings = settingsForPort(settingsOf(service, this.options.config), port);
      const { path, headers, hostHeader = '' } = howToAsk(portStateOf(snapshot, service, port), settings).question;
      const protocol = this.asked.find((each) => each.port === `${port.port}/TCP`)?.protocol;
      return [[port.name ?? port.port, { ...settings, protocol, path, headers: { ...headers, host: hostHeader } }]];
    });
    return Object.fromEntries(entries);
  }

  /** The port that a person would try by hand: the first that speaks HTTP, or else the first over TCP. */
  #mainPort() {
    const tcp = this.asked.filter(({ port }) => port.endsWith('/TCP'));
    const {
      port = '',
      protocol,
      path,
    } = tcp.find((each) => each.protocol.startsWith('http')) ?? tcp[0] ?? this.asked[0] ?? {};
    return { number: Number.parseInt(port, 10), protocol, path };
  }

  /** `own` is set for a shadow that has pods of its own. It has their labels, and their port for each of the Service's. */
  async signals(
    name: string,
    result: ServiceReport,
    own?: { labels: Labels; portFor(port: number): number },
  ): Promise<Signals> {
    const { service, snapshot } = this.experiment;
    const { number, protocol, path } = this.#mainPort();
    const port = service.spec.ports?.find((each) => each.port === number && each.protocol === 'TCP');
    const podPort = port && (own?.portFor(number) ?? readyEndpointsOf(portStateOf(snapshot, service, port))[0]?.port);
    const subject = { name, labels: own?.labels ?? service.spec.selector ?? {}, port: number, podPort };
    const status = result.status === 'skipped' ? 'unknown' : result.status;
    return {
      ...(await readUsualSignals(this.cluster, this.namespace, subject, protocol === 'http' ? path : undefined)),
      check: { status, detail: result.cause ?? (status === 'pass' ? 'answered' : result.message) },
    };
  }

  runGate(command: string, name: string, ingress?: Ingress): Promise<GateResult> {
    const { number, protocol } = this.#mainPort();
    const [{ ip, hostname } = {}] = ingress?.status?.loadBalancer?.ingress ?? [];
    const variables = {
      FAULTDRILL_SERVICE: name,
      FAULTDRILL_NAMESPACE: this.namespace,
      FAULTDRILL_URL: `${protocol === 'https' ? 'https' : 'http'}://${name}.${this.namespace}.svc:${number}`,
      FAULTDRILL_CONTEXT: this.cluster.access.context,
      ...(this.options.faults && {
        FAULTDRILL_INGRESS_HOST: shadowHost(name),
        FAULTDRILL_INGRESS_ADDRESS: ip ?? hostname ?? '',
      }),
      KUBECONFIG: this.#kubeconfig,
      HELM_KUBECONTEXT: this.cluster.access.context,
    };
    return runGate(command, variables, this.options.gateTimeout);
  }
}

export function requirePassing(command: string, result: GateResult): GateResult {
  if (result.status === 'pass') return result;
  throw new UsageProblem(
    `The gate does not pass while the Service is healthy (${result.detail}), so it cannot be tested. Nothing was broken.\n${command}\n${result.output}`.trim(),
    'Fix the gate. Note that FAULTDRILL_URL works only inside the cluster.',
  );
}

export const verdictOf = (command: string, result: GateResult): GateVerdict => ({
  command,
  ...result,
  noticed: result.status === 'unknown' ? null : result.status === 'fail',
});

/** A gate that passes even when the shadow does not exist says nothing about a fault in it. */
export const untouchedVerdict = (command: string, { output }: GateResult): GateVerdict => ({
  ...{ command, output, status: 'unknown', noticed: null },
  doubt: 'untouched',
  detail: 'it never touched the shadow',
});
