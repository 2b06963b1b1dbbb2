processors:
  output: |
    hdfs --fs-uri=${hd.fs} --directory=${hdfs.basePath} --name=${hdfs.baseFilename} --suffix=${hdfs.fileSuffix}
    --roll-size=${hdfs.rolloverThresholdInBytes} --roll-age=${hdfs.rolloverAge}
