//go:build integration

package vfs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/colinmarc/hdfs/v2"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weir/weir/internal/servertest"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/vfstest"
)

func newDir(t *testing.T, remote vfstest.Remote, s *servertest.Server, options ...string) vfstest.Dir {
	return vfstest.Dir{T: t, FS: remote.Connect(t, s, options...), Path: vfstest.NewDir()}
}

func TestContract(t *testing.T) {
	run := func(name string, remote vfstest.Remote, options func(*servertest.Server) []string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := servertest.Shared(t, remote.Server)
			vfstest.Run(t, remote.Connect(t, s, options(s)...), vfstest.NewDir())
		})
	}
	for _, remote := range vfstest.Remotes {
		run(remote.Server, remote, remote.Options)
	}
	run("ftp with TLS", vfstest.FTP, func(s *servertest.Server) []string { return []string{"tls-ca=" + s.Path("certificate")} })
}

// The server dies during a download and an upload, with a further session idle.
func TestServerIsKilledAndStartedAgain(t *testing.T) {
	for _, remote := range vfstest.Remotes {
		t.Run(remote.Server, func(t *testing.T) {
			t.Parallel()
			s := servertest.Private(t, remote.Server)
			d, idle := newDir(t, remote, s), newDir(t, remote, s)
			idle.Put("file", "before")
			content := vfstest.Noise(3 * vfstest.Big) // more than sockets buffer
			d.Put("download", content)
			download, err := d.FS.Open(t.Context(), d.Join("download"), 0)
			must(t, err)
			defer download.Close()

			if err := d.FS.Put(t.Context(), d.Join("upload"), vfstest.Midway(content, s.Kill), int64(len(content))); err == nil {
				t.Error("the upload succeeded")
			}
			if n, err := io.Copy(io.Discard, download); err == nil {
				t.Errorf("the download ended without an error after %d of %d bytes", n, len(content))
			}

			s.Start()
			if slices.Contains(d.Files(), "upload") {
				t.Error("part of the upload is visible")
			}
			d.Put("upload", "whole")
			idle.Put("file", "after")
			if got := d.Read("upload", 0) + " " + idle.Read("file", 0); got != "whole after" {
				t.Errorf("read %q", got)
			}
		})
	}
}

func TestPausedReaderOutlastsTheTimeout(t *testing.T) {
	for _, remote := range vfstest.Remotes {
		t.Run(remote.Server, func(t *testing.T) {
			t.Parallel()
			const timeout = 3 * time.Second
			s := servertest.Shared(t, remote.Server)
			d := newDir(t, remote, s)
			d.Put("file", vfstest.Noise(vfstest.Big))
			r, err := remote.Connect(t, s, "timeout="+timeout.String()).Open(t.Context(), d.Join("file"), 0)
			must(t, err)
			defer r.Close()
			time.Sleep(timeout + timeout/10)
			if n, err := io.Copy(io.Discard, r); err != nil || n != vfstest.Big {
				t.Errorf("read %d bytes: %v", n, err)
			}
		})
	}
}

func TestRefusalNamesItsCause(t *testing.T) {
	otherHost := filepath.Join(t.TempDir(), "known_hosts")
	sftp := servertest.Shared(t, "sftp")
	must(t, os.WriteFile(otherHost, fmt.Appendf(nil, "[127.0.0.1]:%s %s\n", sftp.Setting("port"), sftp.Setting("private-key.pub")), 0o600))
	for _, c := range []struct {
		remote        vfstest.Remote
		options, want string
	}{
		{vfstest.HDFS, "user=guest", "permission denied"},
		{vfstest.S3, "secret-key=" + plantedSecret, "403 SignatureDoesNotMatch"},
		{vfstest.Azure, "account-key=" + plantedSecret + "==", "403 Auth"},
		{vfstest.Azure, "container=missing", "404 ContainerNotFound"},
		{vfstest.SFTP, "password=" + plantedSecret, "password or key was not accepted"},
		{vfstest.SFTP, "known-hosts=" + os.DevNull, "is unknown; if it is right, add this line"},
		{vfstest.SFTP, "allow-unknown-keys=true known-hosts=" + otherHost, "differs from the one in"},
		{vfstest.FTP, "password=" + plantedSecret, "log in: 530"},
		{vfstest.FTP, "tls=true", "certificate"},
	} {
		d := newDir(t, c.remote, servertest.Shared(t, c.remote.Server), strings.Fields(c.options)...)
		err := d.FS.Put(t.Context(), d.Join("file"), strings.NewReader("x"), 1)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), plantedSecret) {
			t.Errorf("%s %s: got %v, want %q", c.remote.App, c.options, err, c.want)
		}
	}
}

func TestOtherWaysIn(t *testing.T) {
	sftp, azure, namenode := servertest.Shared(t, "sftp"), servertest.Shared(t, "azure"), servertest.Shared(t, "hdfs")
	key, err := blob.NewSharedKeyCredential("weir", azure.Setting("account-key"))
	must(t, err)
	signature, err := sas.BlobSignatureValues{ContainerName: "weir", Permissions: "rwdl", ExpiryTime: time.Now().UTC().Add(time.Hour)}.SignWithSharedKey(key)
	must(t, err)
	locked := []string{"password=", "pass-phrase=" + sftp.Setting("pass-phrase")}
	for name, d := range map[string]vfstest.Dir{
		"key file":        newDir(t, vfstest.SFTP, sftp, append(locked, "private-key=file:"+sftp.Path("private-key"))...),
		"key text":        newDir(t, vfstest.SFTP, sftp, append(locked, "private-key="+sftp.Setting("private-key"))...),
		"unknown host":    newDir(t, vfstest.SFTP, sftp, "known-hosts="+os.DevNull, "allow-unknown-keys=true"),
		"signature":       newDir(t, vfstest.Azure, azure, "account-key=", "sas-token=?"+signature.Encode()),
		"second namenode": newDir(t, vfstest.HDFS, namenode, "fs-uri="+servertest.UnusedAddress(t)+","+namenode.Address()),
	} {
		t.Run(name, func(t *testing.T) {
			d.T = t
			d.Put("file", "x")
			must(t, d.FS.Rename(t.Context(), d.Join("file"), d.Join("moved")))
			if files := d.Files(); !slices.Equal(files, []string{"moved"}) || d.Read("moved", 0) != "x" {
				t.Errorf("files = %q", files)
			}
		})
	}
}

func TestHDFSPutOverAnUnreleasedLease(t *testing.T) {
	s := servertest.Shared(t, "hdfs")
	d := newDir(t, vfstest.HDFS, s)
	d.Path = "/" + d.Path
	d.Put("file", "old")
	other, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{s.Address()}, User: "weir"})
	must(t, err)
	defer other.Close()
	held, err := other.Create(d.Join(vfs.TempName("file")))
	must(t, err)
	defer held.Close()
	_, err = held.Write([]byte("unfinished"))
	must(t, err, held.Sync())

	d.Put("file", "new")
	if got := d.Read("file", 0); got != "new" {
		t.Errorf("read %q", got)
	}
}

func TestS3AbortsAbandonedUploads(t *testing.T) {
	s := servertest.Shared(t, "s3")
	d := newDir(t, vfstest.S3, s)
	other, err := minio.NewCore(s.Address(), &minio.Options{Creds: credentials.NewStaticV4("weir-tests", s.Setting("secret-key"), "")})
	must(t, err)
	wantUploads := func(want int) {
		t.Helper()
		found, err := other.ListMultipartUploads(t.Context(), "weir", d.Path, "", "", "", 10)
		if err != nil || len(found.Uploads) != want {
			t.Errorf("%d unfinished uploads, want %d: %v", len(found.Uploads), want, err)
		}
	}
	_, err = other.NewMultipartUpload(t.Context(), "weir", d.Join("file"), minio.PutObjectOptions{})
	must(t, err)
	wantUploads(1)
	d.Put("file", vfstest.Noise(vfstest.Big))
	wantUploads(0)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := d.FS.Put(ctx, d.Join("file"), vfstest.Midway(vfstest.Noise(vfstest.Big), cancel), vfstest.Big); err == nil {
		t.Error("a cancelled Put succeeded")
	}
	wantUploads(0)
}
