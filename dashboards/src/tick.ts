import type { Page } from "./page.js";
import { figure, graph, heatMap, percentiles, serverGraph } from "./panels.js";
import { servers } from "./promql.js";

const tick = "reckon_tick_duration_seconds";
const phases = "reckon_tick_phase_seconds_total";

const headline = [
  figure({
    title: "Tick, p99",
    description: "The work of one tick. At 30 Hz the next is due after 33 ms.",
    unit: "s",
    query: servers.quantile(0.99, tick),
  }),
  figure({
    title: "Overruns",
    description: "Ticks in this time range that did not start until the next was due.",
    unit: "short",
    query: servers.total("reckon_tick_overruns_total"),
    colours: ["green", [1, "orange"]],
  }),
  figure({
    title: "Overload level",
    description: "0 normally; 1 while distant updates are thinned; 2 while joins are refused too.",
    unit: "short",
    query: servers.max("reckon_overload_level"),
    colours: ["green", [1, "orange"], [2, "red"]],
  }),
  figure({
    title: "Entities",
    description: "Everything that the zones simulate, players included.",
    unit: "short",
    query: servers.sum("reckon_entities"),
  }),
];

const time = [
  graph({
    title: "Where a tick goes",
    description: "The mean time of each phase. The game's rules run in `simulate`.",
    unit: "s",
    stacked: true,
    lines: { "{{phase}}": `${servers.rate(phases, { by: "phase" })} / scalar(${servers.rate(`${tick}_count`)})` },
  }).height(9),
  heatMap({
    title: "Tick duration",
    description: "Every tick of the chosen servers.",
    unit: "s",
    scope: servers,
    histogram: tick,
  }),
];

const lateness = [
  serverGraph({
    title: "Tick p99 by server",
    description: "Click a line to see that server alone.",
    unit: "s",
    query: servers.quantile(0.99, tick, "instance"),
  }),
  graph({
    title: "Late ticks",
    description: "Overruns on a server that is not busy mean that something else has its core.",
    unit: "ops",
    lines: {
      overrun: servers.rate("reckon_tick_overruns_total"),
      skipped: servers.rate("reckon_ticks_skipped_total"),
    },
  }),
  graph({
    title: "Wait for room in a snapshot",
    description: "In a crowd, updates take turns for a player's one datagram a tick.",
    unit: "s",
    lines: percentiles(servers, "reckon_snapshot_wait_seconds"),
  }),
];

const traffic = [
  graph({
    title: "Packets",
    description: "Datagrams. Sending them is most of a tick.",
    unit: "pps",
    lines: { "{{direction}}": servers.rate("reckon_packets_total", { by: "direction" }) },
  }),
  graph({
    title: "Bytes",
    description: "UDP payload, without headers.",
    unit: "Bps",
    lines: { "{{direction}}": servers.rate("reckon_packet_bytes_total", { by: "direction" }) },
  }),
  graph({
    title: "Packets dropped",
    description: "Those that the server rejected, and those that its socket had no room for.",
    unit: "pps",
    lines: {
      "{{reason}}": servers.rate("reckon_packets_rejected_total", { by: "reason" }),
      "socket {{direction}}": servers.rate("reckon_socket_drops_total", { by: "direction" }),
    },
  }),
  serverGraph({
    title: "Checkpoint size",
    description: "The state that each server copies for the store.",
    unit: "bytes",
    query: servers.sum("reckon_checkpoint_bytes", "instance"),
  }),
];

export const tickPage: Page = {
  name: "tick",
  title: "Tick",
  question: "Where does a tick go?",
  byServer: true,
  rows: [headline, time, lateness, traffic],
};
