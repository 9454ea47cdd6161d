import { render } from 'preact';
import { FacilitatorPage } from './facilitator/page.tsx';
import { ScoreboardPage } from './scoreboard.tsx';
import { TeamPage } from './team/page.tsx';

const role = location.pathname.split('/').at(-3);
const Page = role === 'team' ? TeamPage : role === 'facilitator' ? FacilitatorPage : ScoreboardPage;
document.body.className = role ?? '';
render(<Page />, document.body);
