import { render } from 'preact';
import { Facilitator } from './facilitator/page.tsx';
import { Scoreboard } from './scoreboard.tsx';
import { TeamPage } from './team/page.tsx';

const role = location.pathname.split('/').at(-3);
const Page = role === 'team' ? TeamPage : role === 'facilitator' ? Facilitator : Scoreboard;
document.body.className = role ?? '';
render(<Page />, document.body);
