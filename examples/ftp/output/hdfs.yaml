processors:
  output: hdfs --fs-uri=${hd.fs} --directory=${ftp.destinationHdfsDirectory} --copy=ref --mode=${ftp.fileExistsMode}
