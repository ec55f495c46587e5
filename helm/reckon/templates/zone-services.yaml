{{- /* One for every ordinal there may ever be: scaling down must not take a draining server's port away. */}}
{{- $zone := .Values.zone }}
{{- range $ordinal := until (int $zone.maxReplicas) }}
---
apiVersion: v1
kind: Service
metadata: {{- include "reckon.metadata" (list $ "zone" (printf "zone-%d" $ordinal)) | nindent 2 }}
spec:
  type: NodePort
  {{- /* No second hop, and the server sees the player's own address. */}}
  externalTrafficPolicy: Local
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ include "reckon.name" $ }}-zone-{{ $ordinal }}
  ports:
    - {name: game, protocol: UDP, port: 7410, targetPort: game, nodePort: {{ add $zone.basePort $ordinal }}}
    {{- if $zone.websocket.enabled }}
    - {name: websocket, port: 7411, targetPort: websocket, nodePort: {{ add $zone.websocket.basePort $ordinal }}}
    {{- end }}
{{- end }}
