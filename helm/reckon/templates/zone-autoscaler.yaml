{{- with .Values.zone.autoscaling }}
{{- if .enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "reckon.metadata" (list $ "zone") | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: {{ include "reckon.name" $ }}-zone}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ $.Values.zone.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: {{ .cpu }}}
    {{- with .playersPerServer }}
    - type: Pods
      pods:
        metric: {name: reckon_players}
        target: {type: AverageValue, averageValue: {{ quote . }}}
    {{- end }}
  {{- with .behavior }}
  behavior: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
