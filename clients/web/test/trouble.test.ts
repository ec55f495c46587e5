// What a page does when its server goes, or will not have it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { distance } from '../page/arena.js';
import { BUILD, eventually, Fleet, type Program } from './programs.js';
import { Tab } from './tab.js';

/** Stands between pages and a zone server, as a load balancer would. It hangs up until it has a target. */
async function startProxy(test: TestContext) {
  const sockets: Socket[] = [];
  const proxy = { url: '', targetPort: 0, sockets };
  const server = createServer({ noDelay: true }, (near) => {
    if (proxy.targetPort === 0) return void near.destroy();
    const far = connect({ host: '127.0.0.1', port: proxy.targetPort, noDelay: true });
    for (const socket of [near, far]) sockets.push(socket.on('error', () => socket.destroy()));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  test.after(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  proxy.url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}/zone-0`;
  return proxy;
}

/** A page at 200 ms RTT on `owner`, which has walked a little, and a second server. */
async function playWithSpare(test: TestContext) {
  const fleet = new Fleet(test);
  const owner = await fleet.addZoneServer();
  const tab = await Tab.playing(test, await fleet.url({ player: 'ada', lag: '200' }));
  const spare = await fleet.addZoneServer();
  // Each checkpoint is a word with the matchmaker, so by then the owner knows its standby, and can tell the page.
  const saved = () => owner.metric('reckon_checkpoints_total{outcome="saved"}');
  const before = await saved();
  await eventually('checkpoints', async () => (await saved()) > before + 2);
  await eventually('a standby', async () => (await spare.metric('reckon_standby_zones')) === 1);
  const place = await tab.walk();
  return { owner, spare, tab, place };
}

async function expectPlayGoesOn(tab: Tab, server: Program): Promise<void> {
  await eventually('the player to arrive', async () => (await server.metric('reckon_players')) === 1);
  await tab.walk();
}

test('a page plays on through a drain of its server', async (t) => {
  const { owner, spare, tab, place } = await playWithSpare(t);
  const { id } = (await tab.frame()).self;
  const told = tab.page.getByText('Nothing was lost').waitFor();
  assert.equal(await owner.stop('SIGTERM'), 0);
  await told;
  assert.ok(distance(await tab.settle(), place) < 0.01);
  await expectPlayGoesOn(tab, spare);
  assert.equal((await tab.frame()).self.id, id);
});

test('a page plays on through a crash of its server', async (t) => {
  const { owner, spare, tab } = await playWithSpare(t);
  const told = tab.page.getByText('Nothing was lost').waitFor();
  await owner.stop('SIGKILL');
  await told;
  await expectPlayGoesOn(tab, spare);
});

test('a page that gets no frames, like a hidden tab, still follows its zone after a crash', async (t) => {
  const { owner, spare, tab } = await playWithSpare(t);
  await tab.page.evaluate(() => void (globalThis.requestAnimationFrame = () => 0));
  await owner.stop('SIGKILL');
  await eventually('a resume', async () => (await spare.metric('reckon_resumes_total')) > 0);
});

test('a page plays on when its connection is reset, and when it goes silent', async (t) => {
  const [fleet, proxy] = [new Fleet(t), await startProxy(t)];
  const server = await fleet.addZoneServer(['--ws', '127.0.0.1:0', '--advertise-ws', proxy.url]);
  proxy.targetPort = Number((await server.logged('ws')).split(':')[1]);
  const tab = await Tab.playing(t, await fleet.url({ player: 'ada' }));
  for (const breakOne of [(socket: Socket) => socket.destroy(), (socket: Socket) => socket.unpipe()]) {
    await tab.walk();
    const resumes = await server.metric('reckon_resumes_total');
    proxy.sockets.forEach(breakOne);
    await eventually('a resume', async () => (await server.metric('reckon_resumes_total')) > resumes);
  }
  await expectPlayGoesOn(tab, server);
});

test("a page joins with a credential, and shows an operator's notice and the reason for a kick as text", async (t) => {
  const fleet = new Fleet(t);
  await fleet.addZoneServer();
  const tab = await Tab.playing(t, `${await fleet.url({})}#credential=${fleet.credential('ada')}`);
  const shown = tab.page.getByText('<b>Back soon</b>').waitFor();
  await fleet.admin('broadcast', '<b>Back soon</b>');
  await shown;
  await fleet.admin('kick', 'ada', '--reason', '<i>Too good</i>');
  assert.match(await tab.problem(), /<i>Too good<\/i>/);
});

test('a client has a code for its end, and leaves once its last message has arrived', async (t) => {
  const fleet = new Fleet(t);
  const server = await fleet.addZoneServer();
  const kicked = await Tab.playing(t, await fleet.url({ player: 'ada' }));
  assert.equal(await kicked.page.evaluate(() => globalThis.reckon?.client.endCode), undefined);
  // Without frames, the page does not close its client when it ends.
  await kicked.page.evaluate(() => void (globalThis.requestAnimationFrame = () => 0));
  await fleet.admin('kick', 'ada');
  assert.equal(
    await eventually('a code', () => kicked.page.evaluate(() => globalThis.reckon?.client.endCode)),
    'kicked',
  );

  const leaver = await Tab.playing(t, await fleet.url({ player: 'bob' }));
  await leaver.page.evaluate(() => void (globalThis.requestAnimationFrame = () => 0));
  const closed = leaver.page.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    const client = globalThis.reckon?.client;
    const sent = client?.sendMessage(new Uint8Array(16_000));
    client?.close();
    return sent;
  });
  assert.equal(await closed, true);
  await eventually('the player to leave', async () => (await server.metric('reckon_players')) === 0);
});

test('the page says why it cannot connect', async (t) => {
  const tab = await Tab.blank(t);
  const expectReason = async (fleet: Fleet, reason: RegExp, player = 'ada') => {
    await tab.page.goto(await fleet.url({ player }));
    assert.match(await eventually('a reason', () => tab.problem()), reason);
  };

  const withoutWs = new Fleet(t);
  await expectReason(withoutWs, /gave no seat: .*zone server/);
  await expectReason(withoutWs, /gave no seat: player is 500 bytes long/, 'x'.repeat(500));
  await withoutWs.addZoneServer([]);
  await expectReason(withoutWs, /started without --ws/);
  await withoutWs.matchmaker.stop('SIGKILL');
  await tab.page.getByRole('button', { name: 'Play' }).click();
  await tab.page.getByText('Cannot load the game').waitFor();

  const [unreachable, proxy] = [new Fleet(t), await startProxy(t)];
  await unreachable.addZoneServer(['--ws', '127.0.0.1:0', '--advertise-ws', proxy.url]);
  await expectReason(unreachable, new RegExp(`Cannot reach the zone server at ${proxy.url}`));

  const sound = new Fleet(t);
  await sound.addZoneServer();
  await tab.page.route('**/arena.wasm', (route) => route.fulfill({ path: join(BUILD, 'web/arena_next.wasm') }));
  await expectReason(sound, /version/);
});

test('a zone server refuses WebSocket flags that make no sense', async (t) => {
  const fleet = new Fleet(t);
  const ws = ['--ws', '127.0.0.1:0'];
  for (const [flags, cause] of [
    [['--advertise-ws', 'ws://zone/'], /need --ws/],
    [[...ws, '--advertise-ws', 'https://zone/'], /is not a ws:\/\/ or wss:\/\/ URL/],
    [[...ws, '--ws-cert', 'zone.crt'], /go together/],
    [[...ws, '--ws-cert', 'none.crt', '--ws-key', 'none.key'], /none.crt .* No such file/],
  ] as const) {
    await assert.rejects(fleet.addZoneServer([...flags]), cause);
  }
});
