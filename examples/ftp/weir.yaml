imports:
  - config.properties
  - output/${output:hdfs}.yaml

processors:
  input: |
    ftp --host=${ftp.host} --port=${ftp.port} --tls=${ftp.tls} --username=${ftp.username} --password=${ftp.password}
    --directory=${ftp.remoteDirectory} --filename-pattern=${ftp.fileNamePattern} --poll=${ftp.fixedDelay}
    --mode=ref --local-dir=${ftp.localDirectory}

streams:
  ftp-hdfs: input | output
