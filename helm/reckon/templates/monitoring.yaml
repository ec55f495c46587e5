{{- $monitoring := .Values.monitoring }}
{{- $metadata := include "reckon.metadata" (list . "monitoring") | fromYaml }}
{{- $_ := merge $metadata.labels ($monitoring.labels | default dict) }}

{{- if $monitoring.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "reckon.releaseSelector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $monitoring.serviceMonitor.interval }}
      {{- /* The dashboards and the alerts rely on these three labels. */}}
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: reckon-$1
        - sourceLabels: [__meta_kubernetes_pod_name]
          targetLabel: instance
        - targetLabel: fleet
          replacement: {{ include "reckon.fleet" . }}
{{- end }}

{{- if $monitoring.rules.enabled }}
{{- $text := .Files.Get "files/alerts.yaml" | replace "docs/alerts.md" $monitoring.rules.runbookUrl }}
{{- $group := ($text | replace `fleet=~".*"` (printf "fleet=%q" (include "reckon.fleet" .)) | fromYaml).groups | first }}
{{- range $monitoring.rules.disabled }}
{{- if not (contains (printf "alert: %s\n" .) $text) }}
{{- fail (printf "monitoring.rules.disabled: there is no alert %s" .) }}
{{- end }}
{{- end }}
{{- $rules := list }}
{{- range $group.rules }}
{{- if not (has .alert $monitoring.rules.disabled) }}
{{- $rules = append $rules . }}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  groups: {{- list (set $group "rules" $rules) | toYaml | nindent 4 }}
{{- end }}

{{- with $monitoring.dashboards }}
{{- if .enabled }}
{{- $dashboards := . }}
{{- range $path, $json := $.Files.Glob "dashboards/*.json" }}
{{- $metadata := include "reckon.metadata" (list $ "monitoring" (base $path | trimSuffix ".json" | print "dashboard-")) | fromYaml }}
{{- $_ := merge $metadata (pick $dashboards "labels" "annotations") }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- set $metadata "namespace" ($dashboards.namespace | default $.Release.Namespace) | toYaml | nindent 2 }}
data:
  reckon-{{ base $path }}: {{ toString $json | fromJson | toJson | quote }}
{{- end }}
{{- end }}
{{- end }}
