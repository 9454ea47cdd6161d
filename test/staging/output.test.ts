import { expect, test } from 'vitest';
import { checkFormats } from '../../src/cli/output/check.ts';

test("JUnit output stays well-formed XML, whatever the cluster's text contains", () => {
  const hostile = '</failure><a b="c">&]]>\x00\x1b[2J\u202e\uffff';
  const escaped = '&lt;/failure&gt;&lt;a b=&quot;c&quot;&gt;&amp;]]&gt;\\x00\\x1b[2J\\u202e\ufffd';
  const hops = [{ name: 'dns', port: null, status: 'fail', broken: true, detail: hostile }];
  const services = [
    { namespace: 'shop', name: 'good', status: 'pass', cause: null, message: 'Answered.', hops: [] },
    { namespace: 'shop', name: 'bad', status: 'fail', cause: 'dns', message: hostile, fix: 'Fix it.', hops },
  ];
  expect(checkFormats.junit({ status: 'fail', services })).toBe(`<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="faultdrill check" tests="2" failures="1" errors="0">
<testcase classname="shop" name="good"></testcase>
<testcase classname="shop" name="bad"><failure type="dns" message="${escaped}">✗ DNS fail: ${escaped}
Fix it.</failure></testcase>
</testsuite></testsuites>`);
});
