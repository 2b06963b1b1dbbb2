package file

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

func find(t *testing.T, kind app.Type, name string) *app.Declaration {
	for _, d := range Apps {
		if d.Type == kind && d.Name == name {
			return d
		}
	}
	t.Fatalf("there is no %s %s", name, kind)
	return nil
}

// Two embedded structs with a field of the same name would silently hide both options.
func TestEmbeddingHidesNoOption(t *testing.T) {
	var tagged func(reflect.Type) int
	tagged = func(options reflect.Type) (n int) {
		for field := range options.Fields() {
			if field.Anonymous {
				n += tagged(field.Type)
			} else if field.Tag.Get("opt") != "" {
				n++
			}
		}
		return n
	}
	for name, options := range map[string][2]any{
		"hdfs": {hdfsSource{}, hdfsSink{}}, "s3": {s3Source{}, s3Sink{}}, "azure-blob": {azureSource{}, azureSink{}},
		"sftp": {sftpSource{}, sftpSink{}}, "ftp": {ftpSource{}, ftpSink{}},
	} {
		for i, kind := range []app.Type{app.SourceType, app.SinkType} {
			d := find(t, kind, name)
			if want := tagged(reflect.TypeOf(options[i])); len(d.Options) != want {
				t.Errorf("the %s %s has %d options of %d", name, kind, len(d.Options), want)
			}
			for j, option := range d.Options {
				for _, spelling := range append([]string{option.Name}, option.Also...) {
					if d.Option(spelling) != &d.Options[j] {
						t.Errorf("the %s %s has two options spelt %s", name, kind, spelling)
					}
				}
			}
		}
	}
}

func TestStockSpellings(t *testing.T) {
	for _, c := range []struct {
		kind                 app.Type
		app, spelling, means string
	}{
		{app.SourceType, "sftp", "sftp.supplier.factory.allowUnknownKeys", "allow-unknown-keys"},
		{app.SourceType, "sftp", "sftp.supplier.delete-remote-files", "delete"},
		{app.SourceType, "sftp", "file.consumer.mode", "mode"},
		{app.SinkType, "sftp", "sftp.consumer.factory.pass-phrase", "pass-phrase"},
		{app.SourceType, "ftp", "ftp.factory.host", "host"},
		{app.SourceType, "s3", "s3.supplier.remote-dir", "directory"},
		{app.SinkType, "s3", "s3.consumer.key-expression", "name-expression"},
		{app.SinkType, "s3", "s3.common.endpoint-url", "endpoint"},
		{app.SinkType, "s3", "cloud.aws.credentials.secretKey", "secret-key"},
		{app.SinkType, "hdfs", "hdfs.fsUri", "fs-uri"},
	} {
		if option := find(t, c.kind, c.app).Option(c.spelling); option == nil || option.Name != c.means {
			t.Errorf("the %s %s takes %s for %v, want %s", c.app, c.kind, c.spelling, option, c.means)
		}
	}
}

func TestMistakesAreRefusedBeforeConnecting(t *testing.T) {
	for _, c := range []struct {
		kind               app.Type
		app, options, want string
	}{
		{app.SourceType, "ftp", "port=1", "--directory"},
		{app.SourceType, "ftp", "directory=in port=0", "not a port"},
		{app.SinkType, "ftp", "port=1 copy=ref compress=gzip", "--compress"},
		{app.SinkType, "s3", "name=x", "give --bucket"},
		{app.SinkType, "azure-blob", "directory=/", "give --container"},
	} {
		_, err := apptest.TryOpen[any](t, find(t, c.kind, c.app), apptest.Env(t), strings.Fields(c.options)...)
		if _, invalid := errors.AsType[*app.Invalid](err); !invalid || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.kind, c.options, err, c.want)
		}
	}
}
