import type { Fault } from 'faultdrill';

/** The endpoints are ready but refuse connections, because nothing listens at that address and port. */
export const refused: Fault['symptoms'] = { endpoints: /refused/, 'cluster-ip': /refused/, callers: /refused/ };

/** The Service has no ready endpoints: its selector matches no pod, the pods are not Ready, or they do not exist. */
export const noEndpoints: Fault['symptoms'] = {
  endpoints: /no ready endpoints/,
  'cluster-ip': /refused/,
  callers: /refused/,
};

/** The Service works, and only its caller fails. */
export const onlyCallers = (evidence: RegExp): Fault['symptoms'] => ({
  endpoints: 'passes',
  'cluster-ip': 'passes',
  callers: evidence,
});
