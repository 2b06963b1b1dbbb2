processors:
  input: syslog --host=${syslog.host} --port=${syslog.port} --protocol=both
