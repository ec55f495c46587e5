import type { Page } from "./page.js";
import { figure, graph, percentiles, serverGraph } from "./panels.js";
import { fleet } from "./promql.js";

const bots = fleet.sum("reckon_swarm_bots");

const headline = [
  figure({
    title: "Bots playing",
    description: "On all workers.",
    unit: "short",
    query: bots,
  }),
  figure({
    title: "Bots dropped",
    description: "Bots that lost their session in this time range.",
    unit: "short",
    query: fleet.total("reckon_swarm_disconnects_total"),
    colours: ["green", [1, "red"]],
  }),
  figure({
    title: "Longest gap",
    description: "The longest that any bot has gone without a snapshot.",
    unit: "s",
    query: fleet.max("reckon_swarm_longest_gap_seconds"),
    colours: ["green", [0.2, "orange"], [2, "red"]],
  }),
  figure({
    title: "Busiest worker",
    description: "Above 90% the workers are the bottleneck, and the test understates the servers. Add workers.",
    unit: "percentunit",
    query: fleet.max("reckon_swarm_busy_ratio"),
    colours: ["green", [0.7, "orange"], [0.9, "red"]],
  }),
];

const workers = [
  graph({
    title: "Bots by worker",
    description: "The load that is being applied.",
    unit: "short",
    stacked: true,
    lines: { "{{instance}}": fleet.sum("reckon_swarm_bots", "instance") },
  }),
  graph({
    title: "RTT",
    description: "As the bots measure it, with any modelled link.",
    unit: "s",
    lines: percentiles(fleet, "reckon_swarm_rtt_seconds"),
  }),
  graph({
    title: "Corrections for each bot",
    description: "Times that the zone moved a bot by more than a centimetre.",
    unit: "cpm",
    lines: { corrections: `60 * ${fleet.rate("reckon_swarm_corrections_total")} / (${bots} > 0)` },
  }),
];

const servers = [
  serverGraph({
    title: "Tick p99 by server",
    description: "What the load does to each zone server. Click a line to open that server.",
    unit: "s",
    query: fleet.quantile(0.99, "reckon_tick_duration_seconds", "instance"),
  }),
  serverGraph({
    title: "Busy by server",
    description: "The number of bots at which this reaches 60% is a server's working capacity.",
    unit: "percentunit",
    query: fleet.max("reckon_busy_ratio", "instance"),
  }),
  graph({
    title: "Bytes for each bot",
    description: "UDP payload. `in` is what a bot receives.",
    unit: "Bps",
    lines: {
      "{{direction}}": `${fleet.rate("reckon_swarm_packet_bytes_total", { by: "direction" })} / scalar(${bots} > 0)`,
    },
  }),
];

export const loadTestPage: Page = {
  name: "load-test",
  title: "Load test",
  question: "How is this load test going?",
  rows: [headline, workers, servers],
};
