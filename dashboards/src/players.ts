import type { Page } from "./page.js";
import { figure, graph, heatMap, percentiles, serverGraph } from "./panels.js";
import { servers } from "./promql.js";

// The intervals add up to the time played, in which a fixed 20 Hz client would have sent 20 packets a second.
const interval = "reckon_client_send_interval_seconds";
const packetsSaved = `1 - ${servers.rate(`${interval}_count`)} / (20 * ${servers.rate(`${interval}_sum`)})`;

function loss(direction: "in" | "out"): string {
  const where = `direction="${direction}"`;
  const lost = servers.rate("reckon_packets_lost_total", { where });
  const counted = servers.rate("reckon_packets_total", { where });
  // Lost packets are among those sent, but not among those received.
  return direction === "out" ? `${lost} / ${counted}` : `${lost} / (${lost} + ${counted})`;
}

const headline = [
  figure({
    title: "RTT, median",
    description: "Round-trip time, as the zone servers measure it.",
    unit: "s",
    query: servers.quantile(0.5, "reckon_client_rtt_seconds"),
    colours: ["green", [0.1, "orange"], [0.2, "red"]],
  }),
  figure({
    title: "Packets saved",
    description: "How many fewer packets clients send than they would at a fixed 20 Hz.",
    unit: "percentunit",
    query: packetsSaved,
  }),
  figure({
    title: "Presumption error, p99",
    description: "How far the zone's guess was from where a player really went.",
    unit: "lengthm",
    query: servers.quantile(0.99, "reckon_presumption_error_meters"),
    colours: ["green", [0.5, "orange"], [1, "red"]],
  }),
  figure({
    title: "Lagging",
    description: "The share of players who are held in place because they have gone silent.",
    unit: "percentunit",
    query: `${servers.sum("reckon_players_lagging")} / clamp_min(${servers.sum("reckon_players")}, 1)`,
    colours: ["green", [0.01, "orange"], [0.05, "red"]],
  }),
];

const distributions = [
  heatMap({
    title: "RTT",
    description: "Every measurement of every player. A second band is often a region with no server near it.",
    unit: "s",
    scope: servers,
    histogram: "reckon_client_rtt_seconds",
  }),
  heatMap({
    title: "Send interval",
    description: "The time between one client's packets: a tick in a fight, a second when idle.",
    unit: "s",
    scope: servers,
    histogram: interval,
  }),
];

const tradeOff = [
  graph({
    title: "Packets saved",
    description: "Against a fixed 20 Hz. A wider send tolerance raises this, and the error beside it.",
    unit: "percentunit",
    lines: { saved: packetsSaved },
  }),
  graph({
    title: "Presumption error",
    description: "The largest shift of a player's path when late inputs came. Loss raises it.",
    unit: "lengthm",
    lines: percentiles(servers, "reckon_presumption_error_meters"),
  }),
  graph({
    title: "Loss",
    description: "The share of packets lost or overtaken.",
    unit: "percentunit",
    lines: { "from players": loss("in"), "to players": loss("out") },
  }),
];

const trouble = [
  serverGraph({
    title: "Lagging players",
    description: "Players held in place for silence. Many on one server point at its node.",
    unit: "short",
    stacked: true,
    query: servers.sum("reckon_players_lagging", "instance"),
  }),
  graph({
    title: "Corrections and resumes",
    description: "Late inputs refused, which pull a player back; and sessions resumed on a new connection.",
    unit: "ops",
    lines: {
      "inputs refused": servers.rate("reckon_rewrites_refused_total"),
      resumes: servers.rate("reckon_resumes_total"),
    },
  }),
  graph({
    title: "Sessions ended",
    description: "Why players stopped playing. `left` is by choice.",
    unit: "cpm",
    stacked: true,
    lines: { "{{reason}}": `60 * ${servers.rate("reckon_sessions_ended_total", { by: "reason" })}` },
  }),
];

export const playersPage: Page = {
  name: "players",
  title: "Players",
  question: "How does it feel to players?",
  byServer: true,
  rows: [headline, distributions, tradeOff, trouble],
};
