import { clock } from '../../util/text.ts';
import type { ScoreboardView } from '../web/views.ts';
import { Header, Strip, Traffic, Trouble } from './components.tsx';
import { useLive } from './use-server.ts';

export function Scoreboard() {
  const { view, trouble } = useLive<ScoreboardView>();
  if (!view) return <Trouble text={trouble} />;
  return (
    <>
      <Header view={view} who="Scoreboard" />
      <Trouble text={trouble} />
      <main style={{ '--teams': view.teams.length }}>
        <table>
          <thead>
            <tr>
              <th>#</th>
              <th>Team</th>
              <th class="wide">The outage: hatched is down, solid is up, dotted is not known</th>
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
                    <Strip team={team} view={view} />
                  </td>
                  <td>
                    <Traffic light={team.light} />
                  </td>
                  <td>{team.solvedAt === null ? '–' : clock(team.solvedAt)}</td>
                  <td>{team.hints}</td>
                  <td>
                    <strong>{team.total}</strong>
                  </td>
                </tr>
              ))}
          </tbody>
        </table>
      </main>
    </>
  );
}
