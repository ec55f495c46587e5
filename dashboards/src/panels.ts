import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import * as heatmap from "@grafana/grafana-foundation-sdk/heatmap";
import * as prometheus from "@grafana/grafana-foundation-sdk/prometheus";
import * as stat from "@grafana/grafana-foundation-sdk/stat";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

import type { Scope } from "./promql.js";

export const datasource: common.DataSourceRef = { type: "prometheus", uid: "${datasource}" };

export type Panel = stat.PanelBuilder | timeseries.PanelBuilder | heatmap.PanelBuilder;

/** Grafana's ids. */
type Unit = "short" | "s" | "percentunit" | "bytes" | "Bps" | "pps" | "ops" | "cpm" | "lengthm";

interface Caption {
  title: string;
  description: string;
  unit: Unit;
}

/** Queries, by their legends. */
type Lines = Record<string, string>;

function captioned<P extends Panel>(panel: P, { title, description, unit }: Caption): P {
  panel.title(title).description(description).unit(unit).datasource(datasource);
  return panel;
}

function query(expression: string, index = 0): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder().expr(expression).refId(String.fromCharCode("A".charCodeAt(0) + index));
}

interface Figure extends Caption {
  query: string;
  /** The colour up to the first limit, then each limit with the colour from there on. */
  colours?: [string, ...[number, string][]];
}

export function figure(spec: Figure): Panel {
  const [base, ...limits] = spec.colours ?? ["text"];
  const steps = [{ value: null, color: base }, ...limits.map(([value, color]) => ({ value, color }))];
  return captioned(new stat.PanelBuilder(), spec)
    .height(4)
    .withTarget(query(spec.query).instant())
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .thresholds(new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps));
}

export function graph(spec: Caption & { lines: Lines; stacked?: boolean }): timeseries.PanelBuilder {
  const stacking = spec.stacked ? common.StackingMode.Normal : common.StackingMode.None;
  const lines = Object.entries(spec.lines);
  return captioned(new timeseries.PanelBuilder(), spec)
    .height(8)
    .min(0)
    .targets(lines.map(([legend, expression], index) => query(expression, index).legendFormat(legend).range()))
    .fillOpacity(spec.stacked ? 40 : 0)
    .stacking(new common.StackingConfigBuilder().mode(stacking))
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    );
}

/** A line for each zone server, which leads to that server's own figures. */
export function serverGraph(spec: Caption & { query: string; stacked?: boolean }): Panel {
  const variables = "${__url_time_range}&${datasource:queryparam}&${fleet:queryparam}";
  const link = (title: string, uid: string) =>
    new dashboard.DashboardLinkBuilder(title).url(`/d/${uid}?${variables}&var-server=\${__field.labels.instance}`);
  return graph({ ...spec, lines: { "{{instance}}": spec.query } }).dataLinks([
    link("This server's tick", "reckon-tick"),
    link("This server's players", "reckon-players"),
  ]);
}

export function percentiles(scope: Scope, histogram: string): Lines {
  return { median: scope.quantile(0.5, histogram), p99: scope.quantile(0.99, histogram) };
}

export function heatMap(spec: Caption & { scope: Scope; histogram: string }): Panel {
  const buckets = spec.scope.rate(`${spec.histogram}_bucket`, { by: "le" });
  return captioned(new heatmap.PanelBuilder(), spec)
    .height(9)
    .maxDataPoints(120)
    .withTarget(query(buckets).format(prometheus.PromQueryFormat.Heatmap).legendFormat("{{le}}").range())
    .calculate(false)
    .yAxis(new heatmap.YAxisConfigBuilder().unit(spec.unit).axisPlacement(common.AxisPlacement.Left))
    .cellValues(new heatmap.CellValuesBuilder().unit("cps"));
}
