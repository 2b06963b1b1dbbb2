// Package hdfs is the file system of a Hadoop cluster, over its native protocol.
package hdfs

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"os"
	"os/user"
	"path"
	"strings"

	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/session"
)

// Options say where HDFS is.
type Options struct {
	Namenodes        []string `opt:"fs-uri,required" also:"namenode,spring.hadoop.fs-uri" doc:"Namenode, as hdfs://host:8020 or host:8020. List each namenode of a highly available cluster."`
	User             string   `opt:"user" also:"username" doc:"User to act as. By default HADOOP_USER_NAME, else the user who runs weir."`
	DatanodeHostname bool     `opt:"use-datanode-hostname" doc:"Reach datanodes by their names instead of their addresses."`
	vfs.Remote
}

// Connect implements [vfs.Connector].
func (o Options) Connect() (vfs.FS, error) {
	settings := hdfs.ClientOptions{User: cmp.Or(o.User, os.Getenv("HADOOP_USER_NAME")), UseDatanodeHostname: o.DatanodeHostname}
	if settings.User == "" {
		current, err := user.Current()
		if err != nil {
			return nil, app.Invalidf("user", "give --user: %w", err)
		}
		settings.User = current.Username
	}
	for _, namenode := range o.Namenodes {
		u, err := url.Parse("hdfs://" + strings.TrimPrefix(namenode, "hdfs://"))
		if err != nil || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
			return nil, app.Invalidf("fs-uri", "%q is not a namenode's address, such as hdfs://host:8020", namenode)
		}
		settings.Addresses = append(settings.Addresses, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "8020")))
	}
	if settings.Addresses == nil {
		return nil, app.Invalidf("fs-uri", "give a namenode's address, such as hdfs://host:8020")
	}
	login := func(dial session.Dial) (session.Session, error) {
		settings := settings
		settings.NamenodeDialFunc = func(_ context.Context, _, address string) (net.Conn, error) { return dial(address) }
		settings.DatanodeDialFunc = settings.NamenodeDialFunc
		c, err := hdfs.NewClient(settings)
		return client{c, o.Patience()}, err
	}
	return session.New(session.Server{
		URL: "hdfs://" + strings.Join(settings.Addresses, ","), Home: path.Join("/user", settings.User),
		Escapes:  strings.NewReplacer(":", "%3A"), // as Hive writes it
		Patience: o.Patience(), Login: login,
	}), nil
}
