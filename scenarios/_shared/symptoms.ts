import type { Fault } from 'faultdrill';

/** The endpoints are ready and refuse connections, so nothing listens on the port. */
export const refused: Fault['symptoms'] = { endpoints: /refused/, 'cluster-ip': /refused/, callers: /refused/ };

/** There are no endpoints, because of the selector, readiness, or pods that do not exist. */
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
