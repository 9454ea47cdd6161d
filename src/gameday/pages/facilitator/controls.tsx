import { Button } from '../button.tsx';
import { hasEnded } from '../components.tsx';
import { stageEnding, stageLabels } from '../duel-texts.ts';
import type { SectionProps } from './props.ts';

const endQuestion = 'End the round, and show every team the answer?';

export function Controls({ view, sendControl }: SectionProps) {
  const { phase, teams, duel } = view;
  const waiting = teams.filter((team) => team.readiness !== 'ready' && team.duel?.hasTask !== false).length;
  const isOver = hasEnded(phase);
  const isLast = view.round === view.rounds;
  const start = () =>
    sendControl(
      { action: 'start' },
      phase === 'ready' && waiting > 0
        ? `${waiting} of ${teams.length} teams are not ready. Start without them?`
        : undefined,
    );
  const startLabel = duel && duel.stage !== 'break' ? `Start "${stageLabels[duel.stage]}"` : 'Start the round';
  const [endLabel, question] = stageEnding(view) ?? ['End the round', endQuestion];
  return (
    <div class="row">
      {!isOver && (
        <>
          <Button isMain onClick={phase === 'running' ? () => sendControl({ action: 'pause' }) : start}>
            {phase === 'running' ? 'Pause' : phase === 'ready' ? startLabel : 'Resume'}
          </Button>
          <Button onClick={() => sendControl({ action: 'extend', minutes: 5 })}>Add 5 minutes</Button>
          <Button
            disabled={phase === 'ready' && Boolean(duel?.nextStage)}
            onClick={() => sendControl({ action: 'end' }, question)}
          >
            {endLabel}
          </Button>
          {duel?.nextStage && (
            <Button onClick={() => sendControl({ action: 'skip' }, endQuestion)}>Skip the rest of the duel</Button>
          )}
        </>
      )}
      {phase === 'ended' && !isLast && (
        <Button isMain onClick={() => sendControl({ action: 'next' })}>
          Move on to round {view.round + 1}
        </Button>
      )}
      {phase === 'ended' && (
        <Button
          isMain={isLast}
          onClick={() =>
            sendControl({ action: 'finish' }, 'Finish the event, and remove its clusters? The results are kept.')
          }
        >
          Finish the event
        </Button>
      )}
      <span class="muted grow">{view.scenario}</span>
      <a href={view.links.scoreboard} target="_blank" rel="noreferrer">
        Scoreboard
      </a>
      <a href="results" target="_blank" rel="noreferrer">
        Compare teams
      </a>
      <a href="results.html">Export HTML</a>
      <a href="results.csv">Export CSV</a>
    </div>
  );
}
