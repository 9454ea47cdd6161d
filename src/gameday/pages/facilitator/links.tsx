import { useState } from 'preact/hooks';
import { Prose } from '../components.tsx';
import type { Part } from './page.tsx';

/** Folded, like the answers, in case the page is on a shared screen. */
export function Links({ view: { links }, act }: Part) {
  const rows = [
    ...links.teams.map(({ name, url }, index) => ({ name, url, link: index })),
    { name: 'Scoreboard', url: links.scoreboard, link: 'scoreboard' as const },
    { name: 'Facilitator', url: links.facilitator, link: 'facilitator' as const },
  ];
  const reissue = async ({ name, link }: (typeof rows)[number]) => {
    const made = await act({ action: 'reissue', link }, `The old link of ${name} will stop working. Make a new one?`);
    if (made && link === 'facilitator') location.replace(`../${made.facilitator.split('/').at(-2)}/`);
  };
  return (
    <details>
      <summary>
        <h2>Links</h2>
      </summary>
      {rows.map((row) => (
        <p key={row.link} class="row">
          <bdi class="label">{row.name}</bdi>
          <input
            class="grow"
            readOnly
            aria-label={`Link of ${row.name}`}
            value={row.url}
            onFocus={(event) => event.currentTarget.select()}
          />
          <button type="button" onClick={() => reissue(row)}>
            Reissue
          </button>
        </p>
      ))}
    </details>
  );
}

export function AnswerSheet({ view: { teams } }: Pick<Part, 'view'>) {
  const [team, setTeam] = useState(0);
  const answers = teams[team]?.answers ?? [];
  return (
    <details>
      <summary>
        <h2>Answer sheet</h2>
      </summary>
      <label class="row">
        For team
        <select value={team} onChange={(event) => setTeam(Number(event.currentTarget.value))}>
          {teams.map(({ name }, index) => (
            <option key={name} value={index}>
              {name}
            </option>
          ))}
        </select>
      </label>
      {answers.length === 0 && <p>This team's answers show once its drill is set up.</p>}
      {answers.map(({ id, cause, blindSpot, prevention, hints, fixes, shortcuts }) => (
        <article key={id} class="hint">
          <h3>{id}</h3>
          <Prose text={[cause, blindSpot, prevention].join('\n\n')} />
          <h4>Hints</h4>
          {hints.map((text) => (
            <Prose key={text} text={text} />
          ))}
          <h4>Fixes</h4>
          {fixes.map(({ title, tradeoff, run }) => (
            <div key={title}>
              <Prose text={`${title}. ${tradeoff}`} />
              <pre>{run}</pre>
            </div>
          ))}
          <h4>Tempting, and not solved</h4>
          <ul>
            {shortcuts.map(({ title, verdict }) => (
              <li key={title}>
                {title}: {verdict}
              </li>
            ))}
          </ul>
        </article>
      ))}
    </details>
  );
}
