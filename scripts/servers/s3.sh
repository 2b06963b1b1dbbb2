# shellcheck shell=bash
# SeaweedFS, with the bucket "weir" and the access key "weir-tests".

install() { conda_forge seaweedfs; }

start() {
  local part ports=()
  for part in master volume filer; do
    ports+=("-$part.port=$(port $part-port)" "-$part.port.grpc=$(port $part-grpc-port)")
  done
  mkdir -p data
  daemon env AWS_ACCESS_KEY_ID=weir-tests AWS_SECRET_ACCESS_KEY="$(secret secret-key)" \
    "$cache/bin/weed" server -dir=data -ip=127.0.0.1 "${ports[@]}" \
    -master.telemetry=false -master.raftHashicorp -master.volumeSizeLimitMB=1024 -volume.max=32 -volume.minFreeSpace=0 \
    -filer.localSocket="$PWD/filer.sock" -s3.localSocket="$PWD/s3.sock" \
    -s3 -s3.port="$(port)" -s3.port.grpc="$(port s3-grpc-port)" -s3.port.iceberg=0
}

# It makes these sockets outside its own directory.
tidy() {
  local part
  for part in master volume filer s3; do rm -f "/tmp/seaweedfs-$part-grpc-$(<$part-grpc-port).sock"; done
}

put() {
  curl --silent --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 --user "weir-tests:$(<secret-key)" \
    --header x-amz-content-sha256:UNSIGNED-PAYLOAD --output /dev/null --request PUT "${@:2}" "http://127.0.0.1:$(<port)/$1"
}

ready() { listening && put weir && put weir/ready --fail --data ready; }
