import type { TeamView } from '../../web/views.ts';
import type { Server } from '../use-server.ts';

/** The props of each section of a team's page. */
export interface SectionProps {
  view: TeamView;
  request: Server<TeamView>['request'];
}
