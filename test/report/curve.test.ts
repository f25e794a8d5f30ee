import { expect, test } from 'vitest';
import { Home } from '../support/home.ts';
import { drawn, finding, inChromium, open, paintedShares, unfold } from './browser.ts';

inChromium('the context curve', () => {
  test('a finding leads to its session, whose curve is drawn as it opens', async () => {
    const home = new Home();
    const { dearSessions } = home.audit('--demo', '--out', 'report.html');
    const page = await open(home);
    await unfold(page, '#findings details');
    await finding(page, 'A usage limit').getByText('See the evidence').click();
    const session = page.locator(`[id="session-${dearSessions[0].session}"]`);
    await session.locator('canvas').waitFor();
    await drawn(page);
    expect(await session.locator('.why').textContent()).toContain('with 1 compaction');
    expect((await paintedShares(session))[0]).toBeGreaterThan(0.2);
  });
});
