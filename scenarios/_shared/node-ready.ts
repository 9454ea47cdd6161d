import { type Fault, isReady } from 'faultdrill';

/** For a fault that makes a node NotReady. Once the cause is gone, the kubelet still needs time to report. */
export const untilNodesAreReady =
  (present: Fault['present']): Fault['pending'] =>
  async (context) => {
    const isBack = (await present(context)) || (await context.kube.list('Node')).every(isReady);
    return isBack ? undefined : { what: 'a node is not Ready yet' };
  };
