import type { FailureCode, Fault } from 'faultdrill';

/** The endpoints are ready but refuse connections, because nothing listens at that address and port. */
export const refused: Fault['symptoms'] = { endpoints: ['refused'], 'cluster-ip': ['refused'], callers: ['refused'] };

/** The Service has no ready endpoints: its selector matches no pod, the pods are not Ready, or they do not exist. */
export const noEndpoints: Fault['symptoms'] = {
  endpoints: ['no endpoints'],
  'cluster-ip': ['refused'],
  callers: ['refused'],
};

/** The Service works, and only its caller fails. */
export const onlyCallers = (codes: FailureCode[]): Fault['symptoms'] => ({
  endpoints: 'passes',
  'cluster-ip': 'passes',
  callers: codes,
});

/** The pods answer for a while, and then end. */
export const comesAndGoes: Fault['symptoms'] = {
  steady: ['refused', 'reset', 'timed out', 'unreachable', 'no endpoints', 'HTTP 502'],
};
