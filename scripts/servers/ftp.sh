# shellcheck shell=bash
# vsftpd, with optional explicit TLS. The user "ftp" has a password of its own, and is no login of the machine.

install() { debian vsftpd openssl; }

start() {
  mkdir -p home
  secret password >/dev/null
  [[ -f certificate ]] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 \
    -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate 2>>log
  cat >vsftpd.conf <<END
listen=YES
listen_address=127.0.0.1
listen_port=$(port)
pasv_min_port=32000
pasv_max_port=32767
max_per_ip=0
run_as_launching_user=YES
seccomp_sandbox=NO
anonymous_enable=YES
secure_email_list_enable=YES
email_password_file=$PWD/password
anon_root=$PWD/home
anon_umask=022
write_enable=YES
anon_upload_enable=YES
anon_mkdir_write_enable=YES
anon_other_write_enable=YES
delay_failed_login=0
ssl_enable=YES
allow_anon_ssl=YES
ssl_ciphers=HIGH
rsa_cert_file=$PWD/certificate
rsa_private_key_file=$PWD/key
END
  unprivileged_daemon /usr/sbin/vsftpd "$PWD/vsftpd.conf"
}

ready() { listening; }
