import type { Control } from '../../web/controls.ts';
import type { FacilitatorView, Links } from '../../web/views.ts';
import type { Server } from '../use-server.ts';

/** Sends a control to the server. With a question, the facilitator must confirm it first. */
export type SendControl = (control: Control, question?: string) => Promise<Links | undefined>;

/** The props of each section of the facilitator's page. */
export interface SectionProps {
  view: FacilitatorView;
  sendControl: SendControl;
  request: Server<FacilitatorView>['request'];
}
