// generate.js FOLDER: writes each dashboard's JSON there.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { fleetPage } from "./fleet.js";
import { gameDataPage } from "./game-data.js";
import { loadTestPage } from "./load-test.js";
import { matchmakingPage } from "./matchmaking.js";
import { build } from "./page.js";
import { playersPage } from "./players.js";
import { tickPage } from "./tick.js";

const folder = process.argv[2];
if (folder === undefined) throw new Error("name the folder to write to");

for (const page of [fleetPage, playersPage, tickPage, gameDataPage, matchmakingPage, loadTestPage]) {
  writeFileSync(join(folder, `${page.name}.json`), JSON.stringify(build(page), null, 2) + "\n");
}
