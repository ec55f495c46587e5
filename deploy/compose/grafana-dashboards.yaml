apiVersion: 1
providers:
  - name: reckon
    folder: Reckon
    type: file
    options: {path: /etc/dashboards}
