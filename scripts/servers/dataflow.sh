# shellcheck shell=bash
# Spring Cloud Data Flow's shell and Java REST client, which are clients here. The setting "jars" says where they are.

install() {
  fetch mvn --quiet --batch-mode --ignore-transitive-repositories --file "$files/pom.xml" \
    dependency:copy-dependencies -DoutputDirectory="$cache/client" dependency:copy@shell -Dshell.directory="$cache"
}

start() { echo "$cache" >jars; }
