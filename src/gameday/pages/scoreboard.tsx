import { clock } from '../../util/text.ts';
import type { ScoreboardView } from '../web/views.ts';
import { ErrorBanner, Header, TrafficBadge, TrafficHistory } from './components.tsx';
import { useServer } from './use-server.ts';

export function ScoreboardPage() {
  const { view, error } = useServer<ScoreboardView>();
  if (!view) return <ErrorBanner text={error} />;
  return (
    <>
      <Header view={view} who="Scoreboard" />
      <ErrorBanner text={error} />
      <main style={{ '--teams': view.teams.length }}>
        <table>
          <thead>
            <tr>
              <th>#</th>
              <th>Team</th>
              <th class="wide">Traffic history: hatched is down, solid is up, dotted is unknown</th>
              <th>Now</th>
              <th>Solved</th>
              <th>Hints</th>
              <th>Points</th>
            </tr>
          </thead>
          <tbody>
            {view.teams
              .toSorted((a, b) => a.place - b.place)
              .map((team) => (
                <tr key={team.name}>
                  <td>{team.place}</td>
                  <th scope="row">
                    <bdi>{team.name}</bdi>
                  </th>
                  <td>
                    <TrafficHistory team={team} view={view} />
                  </td>
                  <td>
                    <TrafficBadge status={team.light} />
                  </td>
                  <td>{team.solvedAt === null ? '–' : clock(team.solvedAt)}</td>
                  <td>{team.hints}</td>
                  <td>
                    <strong>{team.total}</strong>
                    {team.deductions && <small class="deductions">{team.deductions}</small>}
                  </td>
                </tr>
              ))}
          </tbody>
        </table>
      </main>
    </>
  );
}
