#pragma once

#include <prometheus/metric_family.h>

#include <memory>

#include "net/http_server.h"
#include "wire/histogram.h"

namespace reckon {

/// Gathers the families of one scrape. The hot paths count in plain structs, and only this knows of Prometheus.
class Scrape {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  // Calls in a row with one name add to one family.
  void gauge(const std::string& name, const std::string& help, double value, Labels labels = {});
  void counter(const std::string& name, const std::string& help, double value, Labels labels = {});
  void histogram(const std::string& name, const std::string& help, const Histogram& value, Labels labels = {});

  /// One series for each of `names`.
  void counters(const std::string& name, const std::string& help, const std::string& label, const auto& names,
                const auto& values) {
    for (size_t i = 0; i < names.size(); ++i) counter(name, help, values[i], {{label, std::string(names[i])}});
  }

  [[nodiscard]] std::string to_text() const;

 private:
  prometheus::ClientMetric& add(const std::string& name, const std::string& help, prometheus::MetricType type,
                                Labels labels);

  std::vector<prometheus::MetricFamily> families_;
};

/// `/metrics`, `/healthz` and `/readyz`. The functions are called on the server's own threads.
struct Observed {
  std::function<void(Scrape&)> collect;
  std::function<bool()> healthy;
  std::function<bool()> ready;
};

std::unique_ptr<HttpServer> serve_metrics(const Address& address, const Observed& observed);

}  // namespace reckon
