# shellcheck shell=bash
# rsyslogd and logger, which are clients here: a test starts them with its own configuration.

install() { debian rsyslog rsyslog-relp bsdutils; }
