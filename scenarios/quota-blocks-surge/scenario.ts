import { inBookshop } from '../_apps/bookshop/app.ts';
import { fault } from './fault.ts';

export default inBookshop(fault, {
  id: 'quota-blocks-surge',
  title: 'The urgent fix has been deploying for an hour',
  level: 'intermediate',
  topics: ['releases', 'resources'],
  domains: ['releases', 'configuration'],
  story: () =>
    "PAGE: The bookshop's API has been failing since a wrong setting was deployed. The correction has been rolling out for an hour. The platform team cannot give you anything more today, and the next deploy must work too.",
  track: { id: 'releases', position: 30 },
});
