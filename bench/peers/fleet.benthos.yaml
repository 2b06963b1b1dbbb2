input:
  generate: {interval: 60s, mapping: root = now()}
pipeline:
  processors:
    - mapping: root = content().uppercase()
output:
  stdout: {}
