global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

# The dashboards and the alerts rely on the labels job, instance and fleet.
scrape_configs:
  - job_name: reckon-matchmaker
    static_configs:
      - {targets: ["fleet:7402"], labels: {fleet: compose, instance: matchmaker}}
  - job_name: reckon-zone
    static_configs:
      - {targets: ["fleet:7420"], labels: {fleet: compose, instance: zone-0}}
      - {targets: ["fleet:7421"], labels: {fleet: compose, instance: zone-1}}
  - job_name: reckon-swarm
    static_configs:
      - {targets: ["fleet:7430"], labels: {fleet: compose, instance: bots}}
      - {targets: ["fleet:7431"], labels: {fleet: compose, instance: worker}}
