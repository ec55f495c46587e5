{{- range $component := list "matchmaker" "zone" }}
{{- with (get $.Values $component).disruptionBudget }}
{{- if .enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "reckon.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: {{ .maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "reckon.selector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}
