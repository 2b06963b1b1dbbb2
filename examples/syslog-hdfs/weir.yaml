imports:
  - config.properties
  - input/${input:syslog}.yaml
  - processor/${processor:noop}.yaml
  - output/${output:hdfs}.yaml

streams:
  syslog-hdfs: input | processor | output
