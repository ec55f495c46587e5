{{- /* (list $ COMPONENT) */}}
{{- define "reckon.policy" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "reckon.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "reckon.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- /* A rule with no peers would admit everyone. */}}
    {{- if and (first .).Values.networkPolicy.metricsFrom (ne (last .) "redis") }}
    - ports: [{port: 7402}]
      from: {{- toYaml (first .).Values.networkPolicy.metricsFrom | nindent 8 }}
    {{- end }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- include "reckon.policy" (list . "matchmaker") }}
    - ports: [{port: 7400}]
      from:
        - podSelector:
            matchLabels: {{- include "reckon.releaseSelector" . | nindent 14 }}
        {{- with .Values.networkPolicy.grpcFrom }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- if .Values.matchmaker.web.enabled }}
    - ports: [{port: 7401}]
    {{- end }}

{{- include "reckon.policy" (list . "zone") }}
    - ports:
        - {port: 7410, protocol: UDP}
        {{- if .Values.zone.websocket.enabled }}
        - {port: 7411}
        {{- end }}

{{- include "reckon.policy" (list . "swarm") }}

{{- if not .Values.redis.external.host }}
{{- include "reckon.policy" (list . "redis") }}
    - ports: [{port: 6379}]
      from:
        - podSelector:
            matchLabels: {{- include "reckon.selector" (list . "matchmaker") | nindent 14 }}
{{- end }}
{{- end }}
