imports:
  - config.properties
  - output/${output:hdfs}.yaml

processors:
  input: |
    file --directory=${polling.directory} --filename-pattern=${polling.fileNamePattern} --poll=${polling.fixedDelay} --mode=ref

streams:
  file-polling: input | output
