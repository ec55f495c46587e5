{{/* The `config` value as TOML. Helm's toToml would write every whole number from a values file as a float. */}}
{{- define "reckon.config" -}}
{{- range $section, $value := .Values.config }}
{{- $brackets := ternary "[[%s]]" "[%s]" (kindIs "slice" $value) }}
{{- range $table := ternary $value (list $value) (kindIs "slice" $value) }}
{{ printf $brackets (toJson $section) }}
{{- range $key, $setting := $table }}
{{ toJson $key }} = {{ include "reckon.tomlValue" $setting }}
{{- end }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "reckon.tomlValue" -}}
{{- if kindIs "map" . -}}
{{- $pairs := list -}}
{{- range $key, $value := . -}}
{{- $pairs = append $pairs (printf "%s = %s" (toJson $key) (include "reckon.tomlValue" $value)) -}}
{{- end -}}
{ {{ join ", " $pairs }} }
{{- else -}}
{{ toJson . }}
{{- end -}}
{{- end -}}
