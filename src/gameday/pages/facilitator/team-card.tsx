import { useState } from 'preact/hooks';
import { hintCounts } from '../../../debrief/score.ts';
import { clock } from '../../../util/text.ts';
import type { SavedScenario } from '../../duel/save.ts';
import type { FacilitatorView } from '../../web/views.ts';
import { Button } from '../button.tsx';
import { hasEnded, Prose, TrafficBadge, TrafficHistory } from '../components.tsx';
import { resetInDuel, taskInDuel } from '../duel-texts.ts';
import type { SectionProps } from './props.ts';

type CardProps = SectionProps & { index: number };
type Row = FacilitatorView['teams'][number];

function stateOf(team: Row, view: FacilitatorView): string {
  const { readiness, problem, solvedAt, layer } = team;
  const [hasTask, isFinished] = [team.duel?.hasTask !== false, view.phase === 'finished'];
  if (!hasTask && !hasEnded(view.phase)) return 'Nothing to prove';
  if (readiness === 'preparing' && !isFinished) return 'Being set up…';
  if (readiness === 'failed' && !isFinished && hasTask) return `Not running. ${problem ?? ''}`;
  if (solvedAt !== null) return `Solved at ${clock(solvedAt)}`;
  const withoutLayer = isFinished ? 'Not solved' : 'No fault is left';
  return taskInDuel(team, view) ?? (layer ? `${layer.number} of ${layer.of}: ${layer.fault}` : withoutLayer);
}

function resetQuestion({ name, hasAddedFault }: Row): string {
  const added = hasAddedFault ? ' The fault that you added is removed too, and the team gets no credit for it.' : '';
  return `Undo all changes by ${name}?${added}`;
}

export function TeamCard(props: CardProps) {
  const { view, sendControl, index } = props;
  const team = view.teams[index] as Row;
  const { name, lastChange } = team;
  const inRound = view.phase === 'running' || view.phase === 'paused';
  return (
    <section class="card" aria-label={name}>
      <div class="row">
        <h2 class="grow">
          <bdi>{name}</bdi>
        </h2>
        <TrafficBadge status={team.light} />
      </div>
      <TrafficHistory team={team} view={view} />
      <dl>
        <dt>{view.duel ? 'Duel' : 'Layer'}</dt>
        <dd>{stateOf(team, view)}</dd>
        <dt>Last change</dt>
        <dd>
          {lastChange ? (
            <>
              <time>{new Date(lastChange.at).toLocaleTimeString()}</time> <code>{lastChange.text.slice(0, 160)}</code>
            </>
          ) : (
            'none'
          )}
        </dd>
        <dt>Hints</dt>
        <dd>{hintCounts(team.hints, team.freeHints)}</dd>
        <dt>Last verify</dt>
        <dd>{team.verdict ?? 'none'}</dd>
        <dt>Points</dt>
        <dd>
          {team.points} this round, {team.total} in total
        </dd>
        {team.cause && (
          <>
            <dt>Own break</dt>
            <dd class="diagnosis">{team.cause}</dd>
          </>
        )}
        <dt>Diagnosis</dt>
        <dd class="diagnosis">{team.diagnosis || 'none'}</dd>
      </dl>
      <div class="row">
        {inRound && (view.duel?.stage ?? 'fix') === 'fix' && <FreeHint {...props} />}
        {(inRound || view.phase === 'ready') && team.duel?.hasTask !== false && (
          <Button
            onClick={() =>
              sendControl({ action: 'reset', team: index }, resetInDuel(team, view) ?? resetQuestion(team))
            }
          >
            Reset
          </Button>
        )}
        {team.debriefs.map((round) => (
          <a key={round} href={`debrief/${index}/${round}`} target="_blank" rel="noreferrer">
            Debrief {round}
          </a>
        ))}
      </div>
      {team.breaks.map((round) => (
        <SaveBreak key={round} {...props} round={round} />
      ))}
      {inRound && team.extras.length > 0 && (
        <details>
          <summary>Add a fault</summary>
          <div class="row">
            {team.extras.map(({ id, title }) => (
              <Button key={id} onClick={() => sendControl({ action: 'fault', team: index, fault: id })}>
                {title}
              </Button>
            ))}
          </div>
        </details>
      )}
    </section>
  );
}

/** It shows the hint before it gives it. */
function FreeHint({ view, request, sendControl, index }: CardProps) {
  const offer = async () => {
    const hint = await request<{ stage: number; text: string; isNew: boolean; taken: number }>(`hint/${index}`);
    if (!hint) return;
    const { name } = view.teams[index] as Row;
    if (!hint.isNew)
      return alert(
        hint.stage ? `${name} has all the hints for its current fault.` : `There is no hint to give. ${hint.text}`,
      );
    await sendControl(
      { action: 'hint', team: index, taken: hint.taken },
      `Give ${name} hint ${hint.stage} of 4 for free?\n\n${hint.text}`,
    );
  };
  return <Button onClick={offer}>Give a free hint</Button>;
}

function SaveBreak({ request, index, round }: CardProps & { round: number }) {
  const [saved, setSaved] = useState<SavedScenario>();
  const save = async () => setSaved(await request(`scenario/${index}/${round}`, {}));
  if (!saved)
    return (
      <div class="row">
        <Button onClick={save}>Save as a scenario</Button>
        <span class="muted">their break of round {round}</span>
      </div>
    );
  const missing =
    saved.notCaptured.length > 0 ? ['Not captured', ...saved.notCaptured].join('\n- ') : 'Every change was captured.';
  return (
    <div role="status" class="message">
      <Prose
        text={`Saved in \`${saved.folder}\`, on the server's machine. To try it:\n\n    ${saved.prove}\n\n${missing}`}
      />
    </div>
  );
}
