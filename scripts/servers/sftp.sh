# shellcheck shell=bash
# OpenSSH, for SFTP alone. The user "weir" exists only for this server, through nss_wrapper.

install() { debian openssh-server libnss-wrapper openssl; }

start() {
  mkdir -p home
  [[ -f ecdsa-host-key ]] || ssh-keygen -q -t ecdsa -N '' -f ecdsa-host-key
  [[ -f ed25519-host-key ]] || ssh-keygen -q -t ed25519 -N '' -f ed25519-host-key
  [[ -f private-key ]] || ssh-keygen -q -t ed25519 -N "$(secret pass-phrase)" -f private-key
  echo "[127.0.0.1]:$(port) $(<ed25519-host-key.pub)" >known-hosts
  echo "weir:$(secret password | openssl passwd -6 -stdin):$(id -u "$account"):$(id -g "$account")::$PWD/home:/bin/sh" >passwd
  echo "weir:x:$(id -g "$account"):" >group
  cat >sshd_config <<END
ListenAddress 127.0.0.1:$(port)
HostKey $PWD/ecdsa-host-key
HostKey $PWD/ed25519-host-key
AuthorizedKeysFile $PWD/private-key.pub
PidFile none
StrictModes no
MaxStartups 100
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp
END
  unprivileged_daemon env LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD="$PWD/passwd" NSS_WRAPPER_GROUP="$PWD/group" \
    /usr/sbin/sshd -D -e -f "$PWD/sshd_config"
}

ready() { listening; }
