// Package file lists the apps that read and write files, wherever those are.
package file

import (
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/apps/file/sink"
	"github.com/weir/weir/internal/apps/file/source"
	"github.com/weir/weir/internal/vfs/azure"
	"github.com/weir/weir/internal/vfs/ftp"
	"github.com/weir/weir/internal/vfs/hdfs"
	"github.com/weir/weir/internal/vfs/s3"
	"github.com/weir/weir/internal/vfs/sftp"
)

// Apps are the sources and sinks for local files, the standard streams, and each remote file system.
var Apps = slices.Concat(
	[]*app.Declaration{source.File, source.Stdin, sink.File, sink.Stdout},

	declare[hdfsSource, hdfsSink](remote{
		name: "hdfs", place: "in HDFS",
		details: "It speaks the native protocol, without Kerberos. A relative directory is in `/user/USER`.",
		reads:   "hdfs --fs-uri=hdfs://namenode:8020 --path='/data/logs/**/*.zst' | stdout",
		writes:  "stdin | hdfs --fs-uri=hdfs://namenode:8020 --directory=/data/logs --date-pattern=yyyy/MM/dd --compress=zstd",
	}),

	declare[s3Source, s3Sink](remote{
		name: "s3", place: "in Amazon S3 or a compatible store",
		details: "A directory is a prefix of keys. Big files go up in parts, and abandoned uploads are aborted.",
		reads:   "s3 --bucket=orders --directory=inbox --filename-pattern=*.csv --mode=csv --move-to=done | stdout",
		writes:  "stdin | s3 --bucket=events --directory=clicks --date-pattern=yyyy/MM/dd --format=parquet",
	}),

	declare[azureSource, azureSink](remote{
		name: "azure-blob", place: "in Azure Blob Storage",
		details: "It signs with the account's key or a shared access signature. A directory is a prefix of blob names.",
		reads:   "azure-blob --connection-string=${env:AZURE_STORAGE_CONNECTION_STRING} --container=orders --directory=inbox --mode=csv | stdout",
		writes:  "stdin | azure-blob --connection-string=${env:AZURE_STORAGE_CONNECTION_STRING} --container=logs --name=app --compress=gzip",
	}),

	declare[sftpSource, sftpSink](remote{
		name: "sftp", place: "on an SFTP server",
		details: "The server's key must be in `~/.ssh/known_hosts` or `--known-hosts`. A relative directory is in the user's home.",
		reads:   "sftp --host=files.example.com --username=weir --private-key=id_ed25519 --directory=outbox --mode=lines --delete=true | stdout",
		writes:  "file --directory=reports --mode=ref | sftp --host=files.example.com --username=weir --private-key=id_ed25519 --directory=inbox --copy=ref",
		traits: []app.Trait{
			app.Refuses("give the file's path as --known-hosts", "known-hosts-expression", "factory.known-hosts-expression"),
			app.Ignores("factory.cache-sessions"),
		},
	}),

	declare[ftpSource, ftpSink](remote{
		name: "ftp", place: "on an FTP server",
		details: "It uses passive mode. Without `--tls`, the password and the data travel in the clear.",
		reads:   "ftp --host=files.example.com --tls=true --username=weir --password=${env:FTP_PASSWORD} --directory=outbox --mode=csv | stdout",
		writes:  "stdin | ftp --host=files.example.com --tls=true --username=weir --password=${env:FTP_PASSWORD} --directory=inbox --roll-age=1m",
		traits:  []app.Trait{app.Ignores("client-mode", "factory.client-mode", "factory.cache-sessions")},
	}),
)

// Each app has the options of its file system and of its direction. Go cannot embed a type parameter.
type (
	hdfsSource struct {
		hdfs.Options
		reading
	}
	hdfsSink struct {
		hdfs.Options
		writing
	}
	s3Source struct {
		s3.Options
		reading
	}
	s3Sink struct {
		s3.Options
		writing
	}
	azureSource struct {
		azure.Options
		reading
	}
	azureSink struct {
		azure.Options
		writing
	}
	sftpSource struct {
		sftp.Options
		reading
	}
	sftpSink struct {
		sftp.Options
		writing
	}
	ftpSource struct {
		ftp.Options
		reading
	}
	ftpSink struct {
		ftp.Options
		writing
	}
)

func (o *s3Sink) Validate(scope *app.Scope) error { return o.validateIn("bucket", o.Bucket, scope) }
func (o *azureSink) Validate(scope *app.Scope) error {
	return o.validateIn("container", o.Container, scope)
}
