processors:
  output: |
    file --directory=${archive:archive}
    --date-pattern=${polling.destinationDirectoryFormat} --copy=ref --mode=${polling.fileExistsMode}
