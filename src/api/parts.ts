// The public `parts`.
export { caller, ingressController, nodePortService, type ServicePart, service } from '../../scenarios/_apps/parts.ts';
export { edge, frontDoor } from './deprecated.ts';
