import { wrongHostInConfig, wrongHostVariable } from './addresses.ts';
import { fullQuota, missingServiceAccount } from './admission.ts';
import { invalidImageName, missingImage, wrongCommand } from './images.ts';
import { policyBlocksDns, policyOwnNamespace, policyWrongPeer, policyWrongPort } from './policies.ts';
import type { PortableFault } from './portable.ts';
import { unknownPortName, wrongProtocol, wrongServicePort, wrongTargetPort } from './ports.ts';
import { readinessPath, readinessPort, startupProbe } from './probes.ts';
import { missingConfigMap, missingSecret, renamedKey } from './references.ts';
import { cpuRequest, memoryLimit, scaledToZero } from './resources.ts';
import { nodeAffinity, nodeSelector, unknownScheduler } from './scheduling.ts';
import { selectorTooNarrow, selectorTypo } from './selectors.ts';

/** `adopt` tries them in this order, which changes the kind of fault often, so that a short run has several kinds. */
export const portableFaults: PortableFault[] = [
  selectorTypo,
  missingImage,
  wrongTargetPort,
  readinessPort,
  missingConfigMap,
  cpuRequest,
  policyWrongPort,
  nodeSelector,
  wrongHostVariable,
  wrongCommand,
  unknownPortName,
  memoryLimit,
  missingSecret,
  missingServiceAccount,
  policyOwnNamespace,
  readinessPath,
  selectorTooNarrow,
  renamedKey,
  wrongServicePort,
  nodeAffinity,
  invalidImageName,
  fullQuota,
  startupProbe,
  wrongHostInConfig,
  wrongProtocol,
  policyBlocksDns,
  unknownScheduler,
  policyWrongPeer,
  scaledToZero,
];
