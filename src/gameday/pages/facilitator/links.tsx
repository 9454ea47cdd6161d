import { Button } from '../button.tsx';
import type { SectionProps } from './props.ts';

/** Collapsed at first, in case the page is on a shared screen. */
export function Links({ view: { links }, sendControl }: SectionProps) {
  const rows = [
    ...links.teams.map(({ name, url }, index) => ({ name, url, link: index })),
    { name: 'Scoreboard', url: links.scoreboard, link: 'scoreboard' as const },
    { name: 'Facilitator', url: links.facilitator, link: 'facilitator' as const },
  ];
  const reissue = async ({ name, link }: (typeof rows)[number]) => {
    const newLinks = await sendControl(
      { action: 'reissue', link },
      `The old link of ${name} will stop working${typeof link === 'number' ? ', and its shells and kubeconfigs too' : ''}. Create a new one?`,
    );
    if (newLinks && link === 'facilitator') location.replace(`../${newLinks.facilitator.split('/').at(-2)}/`);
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
          <Button onClick={() => reissue(row)}>Reissue</Button>
        </p>
      ))}
    </details>
  );
}
