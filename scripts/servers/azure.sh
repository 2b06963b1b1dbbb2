# shellcheck shell=bash
# Azurite's blob service, with the account "weir" and the container "weir".

install() { fetch npm install --prefix "$cache" --ignore-scripts --no-audit --no-fund --loglevel=error azurite; }

start() {
  daemon env AZURITE_ACCOUNTS="weir:$(secret account-key)" "$cache/node_modules/.bin/azurite-blob" \
    --blobHost 127.0.0.1 --blobPort "$(port)" --location data --silent --disableTelemetry --skipApiVersionCheck
}

# The container is made with an account signature, since that needs no more than openssl and curl.
ready() {
  listening || return
  local version=2020-02-10 expiry=2100-01-01 key signature
  key=$(base64 -d account-key | od -An -v -tx1 | tr -d ' \n')
  signature=$(printf '%s\n' weir cw b c '' $expiry '' '' $version |
    openssl dgst -sha256 -mac HMAC -macopt "hexkey:$key" -binary | base64)
  curl --silent --noproxy '*' --request PUT --get --data-urlencode "sig=$signature" --output /dev/null --write-out '%{http_code}' \
    "http://127.0.0.1:$(<port)/weir/weir?restype=container&sp=cw&ss=b&srt=c&se=$expiry&sv=$version" | grep -qE '201|409'
}
