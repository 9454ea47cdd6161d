import { readAnswersSeen } from '../../../debrief/answers-seen.ts';
import { secretsOf, withHidden } from '../../../drill/changes/secrets.ts';
import { recordActivity } from '../../../drill/record/activity.ts';
import { latestLog } from '../../../drill/store/current.ts';
import { eventsOf } from '../../../drill/store/events.ts';
import { type DrillLog, logIdOf } from '../../../drill/store/log.ts';
import { isOutageWhole, readOutage } from '../../../drill/store/outage.ts';
import { UsageProblem } from '../../../util/problem.ts';
import type { CommandContext } from '../../context.ts';
import { askForLine } from '../../prompts/confirm.ts';

const longestDiagnosis = 500;

/** Logs the text of --diagnosis, or asks for one in a terminal. Once the answer has been shown, it is too late. */
export async function askForDiagnosis(context: CommandContext, log: DrillLog, mayAsk = true): Promise<void> {
  const { home, options, terminal } = context;
  const events = log.read();
  const hasSeen =
    eventsOf(events, 'revealed').length > 0 || readAnswersSeen(home).some(({ id }) => id === logIdOf(log));
  if (hasSeen && options.diagnosis !== undefined)
    throw new UsageProblem(
      'The answer of this drill has been shown already, so no diagnosis can be added.',
      'Leave out --diagnosis.',
    );
  const asks = mayAsk && terminal && !options.yes && !hasSeen && eventsOf(events, 'diagnosis').length === 0;
  const typed =
    options.diagnosis ??
    (asks
      ? await askForLine(
          'Before you see the answer: what was the cause, in one line? Enter skips this.',
          longestDiagnosis,
        )
      : '');
  const text = typed.replace(/\s+/g, ' ').trim();
  if (text.length > longestDiagnosis)
    throw new UsageProblem(
      `A diagnosis has at most ${longestDiagnosis} characters, and this has ${text.length}.`,
      'Make it shorter.',
    );
  if (text) log.append({ type: 'diagnosis', text: withHidden(text, await secretsOfDrill(context, log)) });
}

/** Once another drill has begun, only the scenario can say what this one's secrets were. */
async function secretsOfDrill({ directory, options }: CommandContext, log: DrillLog): Promise<string[]> {
  if (latestLog(directory)?.file === log.file && isOutageWhole(directory)) {
    await recordActivity(directory);
    return readOutage(directory)?.secrets ?? [];
  }
  const [started] = log.read();
  const [{ reselect }, { previewPlan }] = await Promise.all([
    import('../../../catalogue/catalogue.ts'),
    import('../../../drill/plan/plan.ts'),
  ]);
  return reselect(started, options.scenarios).then(
    ({ scenario }) => {
      const { objects, desired } = previewPlan(scenario, started.seed);
      return secretsOf([...objects, ...desired.healthy], objects);
    },
    // The scenario's folder may be gone.
    () => [],
  );
}
