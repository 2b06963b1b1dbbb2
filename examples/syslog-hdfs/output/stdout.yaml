processors:
  output: stdout
