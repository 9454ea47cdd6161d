import type { Scenario } from '../../api/scenario.ts';
import type { DrillDirectory } from '../../cluster/home.ts';
import type { EnvironmentProvider } from '../../environment/environment.ts';
import type { Progress } from '../../util/progress.ts';
import type { PlayerShellFactory } from '../shell/player-shell.ts';
import type { Choice } from '../store/events.ts';

/** Where and how a drill is set up. */
export interface DrillOptions {
  directory: DrillDirectory;
  provider: EnvironmentProvider;
  progress: Progress;
  /** The Kubernetes version that the user asked for. */
  kubernetes?: string;
  /** Loads the toolbox image even if the scenario does not name it. */
  withToolbox?: boolean;
  /** Ends the process when `faultdrill stop` is run meanwhile. Without it, `stop` is refused. */
  onStop?(): void;
  /** The default is a shell on this machine. */
  shell?: PlayerShellFactory;
}

/** A scenario, and the choice that selected it. */
export interface ScenarioSelection {
  scenario: Scenario;
  choice: Choice;
}
