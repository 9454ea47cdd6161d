import { useState } from 'preact/hooks';
import { Prose } from '../components.tsx';
import type { SectionProps } from './props.ts';

/** Collapsed at first, in case the page is on a shared screen. */
export function AnswerSheet({ view: { teams } }: Pick<SectionProps, 'view'>) {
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
      {answers.length === 0 && <p>This team's answers appear when its drill is set up.</p>}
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
          <h4>Shortcuts that do not solve the drill</h4>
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
