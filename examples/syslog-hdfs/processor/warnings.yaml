# Warnings and worse, and lines that have no severity.
processors:
  processor: filter --expression='payload.SEVERITY == null or payload.SEVERITY <= 4'
