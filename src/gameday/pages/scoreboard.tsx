import { clock } from '../../util/text.ts';
import type { ScoreboardView } from '../web/views.ts';
import { ErrorBanner, Header, TrafficBadge, TrafficHistory } from './components.tsx';
import { useServer } from './use-server.ts';

type Row = ScoreboardView['teams'][number];

export function ScoreboardPage() {
  const { view, error } = useServer<ScoreboardView>();
  if (!view) return <ErrorBanner text={error} />;
  const ranked = view.teams.toSorted((a, b) => a.place - b.place);
  const isFinished = view.phase === 'finished';
  // Many rounds would not fit side by side.
  const rounds = isFinished && view.round <= 8 ? (ranked[0]?.byRound ?? []) : [];
  return (
    <>
      <Header view={view} who="Scoreboard" />
      <ErrorBanner text={error} />
      <main class={ranked.length > 6 ? 'crowded' : undefined} style={{ '--teams': ranked.length }}>
        <table>
          <thead>
            <tr>
              <th class="place">#</th>
              <th class={isFinished ? undefined : 'name'}>Team</th>
              {isFinished ? (
                rounds.map((_points, round) => (
                  <th key={round} class="count">
                    Round {round + 1}
                  </th>
                ))
              ) : (
                <>
                  <th>Traffic history: hatched is down, solid is up, dotted is unknown</th>
                  <th class="now">Now</th>
                  <th class="outcome">{view.duel?.stage === 'break' ? 'Break' : 'Solved'}</th>
                  <th class="count">Hints</th>
                </>
              )}
              <th class="points">Points</th>
            </tr>
          </thead>
          <tbody>
            {ranked.map((team) => (
              <tr key={team.name}>
                <td>{team.place}</td>
                <th scope="row" title={team.name}>
                  <bdi>{team.name}</bdi>
                </th>
                {isFinished ? (
                  rounds.map((_points, round) => <td key={round}>{team.byRound[round]}</td>)
                ) : (
                  <RoundCells team={team} view={view} />
                )}
                <td>
                  <strong>{team.total}</strong>
                  {!isFinished && <small class="detail">{detailsOf(team)}</small>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </main>
    </>
  );
}

const detailsOf = ({ deductions, duel }: Row): string =>
  [deductions, duel?.score?.points && `break +${duel.score.points}`].filter(Boolean).join(', ');

function outcomeOf({ solvedAt, outcome, duel }: Row, view: ScoreboardView): string {
  if (view.duel?.stage === 'break') return duel?.isHandedIn ? 'Handed in' : '–';
  return solvedAt !== null ? clock(solvedAt) : outcome === 'workaround' ? 'Workaround' : '–';
}

function RoundCells({ team, view }: { team: Row; view: ScoreboardView }) {
  const isWaiting = team.duel?.hasTask === false && view.phase !== 'ended';
  return (
    <>
      <td>{isWaiting ? <span class="muted">Nothing to prove</span> : <TrafficHistory team={team} view={view} />}</td>
      <td>{!isWaiting && <TrafficBadge status={team.light} />}</td>
      <td>{outcomeOf(team, view)}</td>
      <td>
        {team.hints - team.freeHints}
        {team.freeHints > 0 && <small class="detail">+{team.freeHints} free</small>}
      </td>
    </>
  );
}
