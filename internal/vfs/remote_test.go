package vfs_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/vfstest"
)

const plantedSecret = "cGxhbnRlZA"

// faulty connects to a server of the test's own, which handles each connection with serve.
func faulty(t *testing.T, remote vfstest.Remote, serve func(net.Conn), options ...string) vfs.FS {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var wg sync.WaitGroup
	t.Cleanup(func() { listener.Close(); wg.Wait() })
	wg.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			context.AfterFunc(t.Context(), func() { conn.Close() })
			wg.Go(func() { serve(conn); conn.Close() })
		}
	})
	address := listener.Addr().String()
	host, port, _ := net.SplitHostPort(address)
	login := []string{"host=" + host, "port=" + port, "username=u", "password=" + plantedSecret}
	files, err := remote.TryConnect(t, append(options, map[string][]string{
		"hdfs":  {"fs-uri=" + address, "user=u"},
		"s3":    {"endpoint=http://" + address, "bucket=bucket", "region=r", "access-key=a", "secret-key=" + plantedSecret},
		"azure": {"endpoint=http://" + address + "/account", "container=container", "sas-token=sv=1&sig=" + plantedSecret},
		"sftp":  append(login, "known-hosts="+os.DevNull),
		"ftp":   login,
	}[remote.Server]...)...)
	must(t, err)
	return files
}

func everyCall(ctx context.Context, files vfs.FS) map[string]func() error {
	return map[string]func() error{
		"List":   func() error { _, err := files.List(ctx, "dir"); return err },
		"Stat":   func() error { _, err := files.Stat(ctx, "file"); return err },
		"Open":   func() error { _, err := files.Open(ctx, "file", 0); return err },
		"Put":    func() error { return files.Put(ctx, "file", strings.NewReader("x"), 1) },
		"Rename": func() error { return files.Rename(ctx, "file", "other") },
		"Remove": func() error { return files.Remove(ctx, "file") },
	}
}

func ignore(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func TestBrokenServerIsAnOutage(t *testing.T) {
	for fault, serve := range map[string]func(net.Conn){"silent": ignore, "hangs up": func(net.Conn) {}} {
		for _, remote := range vfstest.Remotes {
			t.Run(fault+"/"+remote.Server, func(t *testing.T) {
				t.Parallel()
				var wg sync.WaitGroup
				for name, call := range everyCall(t.Context(), faulty(t, remote, serve, "timeout=50ms")) {
					wg.Go(func() {
						err := call()
						if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) || strings.Contains(err.Error(), plantedSecret) {
							t.Errorf("%s = %v", name, err)
						}
					})
				}
				wg.Wait()
			})
		}
	}
}

func TestCallEndsWithItsContext(t *testing.T) {
	for _, remote := range vfstest.Remotes {
		for name := range everyCall(t.Context(), nil) {
			t.Run(remote.Server+"/"+name, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				files := faulty(t, remote, func(conn net.Conn) { cancel(); ignore(conn) }, "timeout=24h")
				if err := everyCall(ctx, files)[name](); !errors.Is(err, context.Canceled) {
					t.Errorf("got %v", err)
				}
			})
		}
	}
}

func TestConnectRefusesBadOptions(t *testing.T) {
	notPEM := filepath.Join(t.TempDir(), "text")
	must(t, os.WriteFile(notPEM, []byte("text\n"), 0o600))
	const keys = " access-key=a secret-key=b"
	for _, c := range []struct {
		remote        vfstest.Remote
		options, want string
	}{
		{vfstest.HDFS, "fs-uri=hdfs://host:8020/data", "not a namenode's address"},
		{vfstest.HDFS, "fs-uri=http://host", "not a namenode's address"},
		{vfstest.HDFS, "fs-uri=,", "give a namenode's address"},
		{vfstest.S3, "endpoint=host:9000" + keys, "must be a URL"},
		{vfstest.S3, "endpoint=http://127.0.0.1/bucket" + keys, "cannot have a path"},
		{vfstest.S3, "endpoint=http://127.0.0.1 bucket=s3://logs" + keys, "Bucket name"},
		{vfstest.S3, "endpoint=http://127.0.0.1 access-key=a", "go together"},
		{vfstest.Azure, "account-name=a", "no credentials"},
		{vfstest.Azure, "connection-string=" + plantedSecret, "give --account-name"},
		{vfstest.Azure, "account-name=a account-key=!" + plantedSecret, "not base64"},
		{vfstest.Azure, "account-name=a sas-token=" + plantedSecret, "sig="},
		{vfstest.Azure, "endpoint=https://host/?sig=" + plantedSecret, "must be a URL"},
		{vfstest.SFTP, "username=u", "--password or --private-key"},
		{vfstest.SFTP, "username=u private-key=" + plantedSecret, "no such file"},
		{vfstest.SFTP, "username=u private-key=" + notPEM, "no key found"},
		{vfstest.SFTP, "username=u password=p known-hosts=" + notPEM + "-missing", "no such file"},
		{vfstest.SFTP, "username=u password=p host=host:22", "no scheme, user or port"},
		{vfstest.FTP, "port=65536", "not a port"},
		{vfstest.FTP, "tls-ca=" + notPEM, "no certificate"},
	} {
		_, err := c.remote.TryConnect(t, strings.Fields(c.options)...)
		if _, invalid := errors.AsType[*app.Invalid](err); !invalid || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), plantedSecret) {
			t.Errorf("%s %s: got %v, want %q", c.remote.App, c.options, err, c.want)
		}
	}
}

func TestLocation(t *testing.T) {
	const keys = " access-key=a secret-key=b"
	for _, c := range []struct {
		remote              vfstest.Remote
		options, path, want string
	}{
		{vfstest.HDFS, "fs-uri=hdfs://nn/ user=u", "logs/", "hdfs://nn:8020/user/u/logs"},
		{vfstest.HDFS, "fs-uri=a:1,b:2 user=u", "/data//x", "hdfs://a:1,b:2/data/x"},
		{vfstest.S3, keys, "/logs/today", "s3://logs/today"},
		{vfstest.S3, "bucket=logs" + keys, "../other/x", "s3://logs/other/x"},
		{vfstest.S3, "bucket=logs endpoint=http://127.0.0.1:9000/" + keys, ".", "http://127.0.0.1:9000/logs"},
		{vfstest.Azure, "container=c connection-string=AccountName=a;AccountKey=YQ==", "x", "https://a.blob.core.windows.net/c/x"},
		{vfstest.Azure, "connection-string=BlobEndpoint=https://host/;SharedAccessSignature=sig=s", "c/x", "https://host/c/x"},
		{vfstest.SFTP, "host=::1 username=u password=p known-hosts=" + os.DevNull, "/in", "sftp://u@[::1]:22/in"},
		{vfstest.FTP, "password=p", "in/./x", "ftp://anonymous@localhost:21/~/in/x"},
	} {
		files, err := c.remote.TryConnect(t, strings.Fields(c.options)...)
		must(t, err)
		if got := files.Location(c.path); got != c.want {
			t.Errorf("%s %s: Location(%q) = %s, want %s", c.remote.App, c.options, c.path, got, c.want)
		}
	}
}
