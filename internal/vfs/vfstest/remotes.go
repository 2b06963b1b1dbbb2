package vfstest

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/servertest"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/azure"
	"github.com/weir/weir/internal/vfs/ftp"
	"github.com/weir/weir/internal/vfs/hdfs"
	"github.com/weir/weir/internal/vfs/s3"
	"github.com/weir/weir/internal/vfs/sftp"
)

// A Remote is a file system on one of the servers of scripts/integration.
type Remote struct {
	// Server names it in scripts/servers, and App in a stream.
	Server, App string
	// Options reach a server, and are written name=value.
	Options func(*servertest.Server) []string
	// TryConnect binds options as an app would. The test's end closes the file system.
	TryConnect func(t testing.TB, options ...string) (vfs.FS, error)
}

// The remote file systems.
var (
	HDFS = Remote{"hdfs", "hdfs", func(s *servertest.Server) []string {
		return []string{"fs-uri=hdfs://" + s.Address(), "user=weir"}
	}, tryConnect[hdfs.Options]}

	S3 = Remote{"s3", "s3", func(s *servertest.Server) []string {
		return []string{"endpoint=http://" + s.Address(), "bucket=weir", "access-key=weir-tests", "secret-key=" + s.Setting("secret-key")}
	}, tryConnect[s3.Options]}

	Azure = Remote{"azure", "azure-blob", func(s *servertest.Server) []string {
		return []string{"endpoint=http://" + s.Address() + "/weir", "container=weir", "account-name=weir", "account-key=" + s.Setting("account-key")}
	}, tryConnect[azure.Options]}

	SFTP = Remote{"sftp", "sftp", func(s *servertest.Server) []string {
		return []string{"host=127.0.0.1", "port=" + s.Setting("port"), "username=weir", "password=" + s.Setting("password"), "known-hosts=" + s.Path("known-hosts")}
	}, tryConnect[sftp.Options]}

	FTP = Remote{"ftp", "ftp", func(s *servertest.Server) []string {
		return []string{"host=127.0.0.1", "port=" + s.Setting("port"), "username=ftp", "password=" + s.Setting("password")}
	}, tryConnect[ftp.Options]}

	Remotes = []Remote{HDFS, S3, Azure, SFTP, FTP}
)

// Connect returns the file system of a server. Further options override the usual ones.
func (r Remote) Connect(t testing.TB, s *servertest.Server, options ...string) vfs.FS {
	t.Helper()
	files, err := r.TryConnect(t, append(r.Options(s), options...)...)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// NewDir returns a relative path that no other test uses.
func NewDir() string { return "test-" + strings.ToLower(rand.Text()) }

type connected struct {
	app.Sink
	vfs.FS
}

func tryConnect[O vfs.Connector](t testing.TB, options ...string) (vfs.FS, error) {
	d := app.NewSink("test", "", func(_ context.Context, _ *app.Env, o *O) (app.Sink, error) {
		files, err := (*o).Connect()
		if err != nil {
			return nil, err
		}
		return connected{FS: files}, nil
	})
	return apptest.TryOpen[vfs.FS](t, d, apptest.Env(t), options...)
}
