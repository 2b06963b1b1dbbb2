# shellcheck shell=bash
# HDFS with one namenode and one datanode, and permissions on. The superuser is "weir".

install() {
  fetch mvn --quiet --batch-mode --file "$files/pom.xml" dependency:copy-dependencies -DoutputDirectory="$cache"
}

start() {
  rm -f ready
  daemon env HADOOP_USER_NAME=weir java -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$cache/*" "$files/Hdfs.java" "$(port)"
}

ready() { [[ -f ready ]]; }
