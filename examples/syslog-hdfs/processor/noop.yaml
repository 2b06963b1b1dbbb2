processors:
  processor: bridge
