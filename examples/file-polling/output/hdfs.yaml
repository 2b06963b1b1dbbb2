processors:
  output: |
    hdfs --fs-uri=${hd.fs} --directory=${polling.destinationHdfsDirectory}
    --date-pattern=${polling.destinationDirectoryFormat} --copy=ref --mode=${polling.fileExistsMode}
