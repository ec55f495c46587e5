{{- range $component := list "matchmaker" "zone" "swarm" }}
---
apiVersion: v1
kind: Service
metadata: {{- include "reckon.metadata" (list $ $component (print $component "-metrics")) | nindent 2 }}
spec:
  clusterIP: None
  {{- /* An unready pod is the one most worth watching. */}}
  publishNotReadyAddresses: true
  selector: {{- include "reckon.selector" (list $ $component) | nindent 4 }}
  ports:
    - {name: metrics, port: 7402, targetPort: metrics}
{{- end }}
