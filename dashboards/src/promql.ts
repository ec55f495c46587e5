/** Builds queries that all carry one set of label matchers. */
export class Scope {
  constructor(private readonly matchers: string) {}

  series(metric: string, more?: string): string {
    return `${metric}{${this.matchers}${more === undefined ? "" : `,${more}`}}`;
  }

  sum(metric: string, by?: string): string {
    return aggregate("sum", this.series(metric), by);
  }

  /** Also for the gauges that every matchmaker replica reports alike. */
  max(metric: string, by?: string): string {
    return aggregate("max", this.series(metric), by);
  }

  rate(metric: string, { by, where }: { by?: string; where?: string } = {}): string {
    return aggregate("sum", `rate(${this.series(metric, where)}[$__rate_interval])`, by);
  }

  /** The count over the whole time range on show. */
  total(metric: string, where?: string): string {
    return `round(sum(increase(${this.series(metric, where)}[$__range])))`;
  }

  quantile(share: number, histogram: string, by?: string): string {
    const buckets = this.rate(`${histogram}_bucket`, { by: by === undefined ? "le" : `le, ${by}` });
    return `histogram_quantile(${String(share)}, ${buckets})`;
  }
}

function aggregate(operator: string, vector: string, by?: string): string {
  return by === undefined ? `${operator}(${vector})` : `${operator} by (${by}) (${vector})`;
}

export const fleet = new Scope('fleet=~"$fleet"');
export const servers = new Scope('fleet=~"$fleet",instance=~"$server"');
