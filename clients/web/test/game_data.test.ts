// Parts, typed messages, effects, view events and each sort of field, in the bazaar, over links that lose 5%.
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Game } from '../src/index.js';
import { BAZAAR_CODE, loadProtos, openBazaar, Player } from './bazaar.js';
import { eventually } from './programs.js';
import { BAZAAR } from './shopper.js';

const GREETINGS = ['Hello', 'Здравствуй', 'こんにちは', 'مرحبا', 'नमस्ते', '🧙‍♀️🗡️'];
const BADGE = 'Apprentie 大魔法使い';

const utf8 = (text: string) => new TextEncoder().encode(text);

/** Ada and Bob stand near the border. */
async function meet(t: TestContext) {
  const { encode, decode } = loadProtos(t);
  const { fleet, server, page } = await openBazaar(t);
  const travel = async (player: Player, number: number) => {
    await player.send('travel', encode('Wish', { number }));
    await eventually('the journey', async () => {
      const { x, y } = (await player.frame()).zonePosition;
      return x === number && y === number;
    });
    return player;
  };
  const enter = async (name: string, metres: number) => travel(await Player.join(fleet, page, name), metres);
  const [ada, bob] = await Promise.all([enter('アダ', 35), enter('bob', 37)]);
  return { fleet, server, ada, bob, enter, travel, encode, decode };
}
type Meeting = Awaited<ReturnType<typeof meet>>;

async function eventuallyEqual(what: string, probe: () => Promise<unknown>, expected: unknown): Promise<void> {
  await eventually(what, async () => isDeepStrictEqual(await probe(), expected));
}

function firstItemsOf({ id }: Player) {
  return Array.from({ length: 200 }, (_, slot) => ({
    id: String((BigInt(id) << 32n) + BigInt(slot)),
    name: `${slot % 2 === 0 ? 'Épée' : '魔法の薬'} ${slot}`,
  }));
}

/** Ada talks and gives Bob items, and this knows what each should then have. */
function startTrading({ ada, bob, encode, decode }: Meeting) {
  const [adas, bobs] = [firstItemsOf(ada), firstItemsOf(bob)];
  const said: { text: string; speaker: number }[] = [];
  const trade = async () => {
    const text = `${GREETINGS[said.length % GREETINGS.length] ?? ''} ${said.length}`;
    said.push({ text, speaker: ada.id });
    await ada.send('say', encode('Chat', { text }));
    for (const item of adas.splice(Math.floor(adas.length / 2), 1)) {
      bobs.push(item);
      await ada.send('give', encode('Wish', { entity: bob.id, item: item.id }));
    }
  };
  const expectNothingLost = async () => {
    for (const [player, items] of [
      [ada, adas],
      [bob, bobs],
    ] as const) {
      await eventuallyEqual('a bag', async () => decode('Bag', await player.part(player.id, 'bag')).items ?? [], items);
      const heard = async () =>
        (await player.events()).flatMap((event) =>
          event.type === 'typedMessage' && event.name === 'say' ? [decode('Chat', event.data)] : [],
        );
      await eventually('every line', async () => (await heard()).length >= said.length);
      assert.deepEqual(await heard(), said);
    }
  };
  const tradeUntil = async (what: string, done: () => Promise<boolean>) => {
    await eventually(what, async () => {
      await trade();
      await sleep(75);
      return done();
    });
    for (let line = 0; line < GREETINGS.length; ++line) await trade();
    await expectNothingLost();
  };
  return { expectNothingLost, tradeUntil };
}

test('bags and chat last through a move and a crossing, and a late viewer sees what an early one does', async (t) => {
  const meeting = await meet(t);
  const { fleet, server, ada, bob, enter, encode, decode } = meeting;
  const { expectNothingLost, tradeUntil } = startTrading(meeting);
  await expectNothingLost();
  await ada.send('set_badge', utf8(BADGE));
  for (let hit = 0; hit < 3; ++hit) await ada.send('hit', encode('Wish', { entity: bob.id }));

  const moves = async () => (await ada.events()).filter(({ type }) => type === 'moved').length;
  const before = await moves();
  const stopped = fleet.addZoneServer().then(() => server.stop('SIGTERM'));
  await tradeUntil('a move', async () => (await moves()) > before);
  assert.equal(await stopped, 0);

  const { zone } = await ada.frame();
  await ada.walkTo(46);
  await tradeUntil('a crossing', async () => (await ada.frame()).zone !== zone);

  for (const viewer of [bob, await enter('cat', 36)]) {
    const board = await eventually('the board', async () =>
      (await viewer.frame()).others.find(({ kind }) => kind === 'board'),
    );
    const scores = async () => decode('Scores', await viewer.part(board.id, 'scores'));
    await eventuallyEqual('the scores', scores, { kills: { アダ: 1 } });
    await eventuallyEqual('the badge', () => viewer.part(ada.id, 'badge'), utf8(BADGE));
    assert.equal((await viewer.part(ada.id, 'bag')).length, 0);
  }
  assert.ok(await bob.shopper.evaluate(({ hasSeenLoss }) => hasSeenLoss));
});

test('a client gets references, enums, effects, view events and rotations', async (t) => {
  const { ada, bob, travel, encode } = await meet(t);
  const seenBy = async (viewer: Player, kind: string) =>
    (await viewer.frame()).others.find((other) => other.kind === kind);

  const board = await eventually('the board', () => seenBy(bob, 'board'));
  await ada.send('point', encode('Wish', { entity: board.id, number: 2 }));
  await eventuallyEqual('the fields', async () => (await seenBy(bob, 'player'))?.fields, {
    target: board.id,
    stance: 2,
  });

  const effect = await eventually('an effect, which may be lost', async () => {
    await ada.send('shout', utf8('Ἰώ!'));
    return (await bob.events()).find(({ type }) => type === 'effect');
  });
  assert.deepEqual(effect, { type: 'effect', name: 'shout', data: utf8('Ἰώ!') });

  const about = async (id: number) => (await bob.events()).filter((event) => 'entity' in event && event.entity === id);
  assert.deepEqual(await about(ada.id), []);
  await bob.shopper.evaluate(({ client }) => client.setOptions({ viewEvents: true }));
  await eventuallyEqual('the board to enter', () => about(board.id), [
    { type: 'entered', entity: board.id, kind: 'board' },
  ]);
  await ada.send('set_badge', utf8(BADGE));
  await eventuallyEqual('the badge', () => bob.part(ada.id, 'badge'), utf8(BADGE));
  await travel(ada, 8);
  await eventually('her to leave', async () => (await about(ada.id)).some(({ type }) => type === 'left'));
  const her = { entity: ada.id, kind: 'player' };
  assert.deepEqual(await about(ada.id), [
    { type: 'entered', ...her },
    { type: 'partChanged', ...her, part: 'badge' },
    { type: 'left', ...her },
  ]);

  const turnOfTop = async () => (await eventually('the top', () => seenBy(ada, 'top'))).rotation;
  const { x, y, z, w } = await eventually('a good turn', async () => {
    const turn = await turnOfTop();
    return Math.abs(turn.z) > 0.5 ? turn : undefined;
  });
  assert.ok(Math.hypot(z - 3 * x, y) < 0.05, 'it spins about (1, 0, 3)');
  assert.ok(Math.abs(Math.hypot(x, y, z, w) - 1) < 0.01);
  await eventually('it to turn on', async () => Math.abs(Math.abs((await turnOfTop()).w) - Math.abs(w)) > 0.1);
  assert.deepEqual((await ada.frame()).self.rotation, { x: 0, y: 0, z: 0, w: 1 });
});

test("a game names an enum's values, and checks the parts and messages that are declared", async () => {
  const game = await Game.load(BAZAAR_CODE, BAZAAR);
  assert.deepEqual(
    [0, 2, 3, -1, 0.5, NaN].map((value) => game.getEnumName('player', 'stance', value)),
    ['standing', 'prone', undefined, undefined, undefined, undefined],
  );
  assert.equal(game.getEnumName('input', 'move_x', 0), undefined);
  for (const [change, message] of [
    [{ parts: ['receipts'] }, 'The game declares no part "receipts".'],
    [{ messages: ['whisper'] }, 'The game declares no message "whisper".'],
  ] as const) {
    await assert.rejects(Game.load(BAZAAR_CODE, { ...BAZAAR, ...change }), { name: 'ReckonError', message });
  }
});
