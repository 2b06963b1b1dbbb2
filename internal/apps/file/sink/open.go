package sink

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/vfs"
)

// stockName is what the stock sink calls its file, and its directory among the temporary files.
const stockName = "file-consumer"

// Open returns a sink that writes to fs. It takes over fs, and closes it also when it fails.
//
// Files on a remote system roll, unless there is --copy, or no option asks for rolling and there is a name expression
// or a mode for files that exist. Then each record is a file, as with the stock sinks.
func Open(_ context.Context, env *app.Env, fs vfs.FS, o *Options) (app.Sink, error) {
	sink, err := chooseWriter(&ledger{env: env, fs: fs}, o)
	if err != nil {
		return nil, errors.Join(err, fs.Close())
	}
	return sink, nil
}

func chooseWriter(l *ledger, o *Options) (app.Sink, error) {
	if err := o.Validate(nil); err != nil {
		return nil, err
	}
	names, err := newNamer(l, o)
	if err != nil {
		return nil, err
	}
	l.directory = names.root
	switch {
	case o.Copy != "":
		return openWhole(l, o, names)
	case o.rollingOption() != "":
		return openRolling(l, o, names)
	case l.local() && o.computed() && !o.appends(),
		!l.local() && o.Name == "" && !o.appends(),
		!l.local() && o.NameExpression != nil && o.Mode == "":
		return openWhole(l, o, names)
	case !l.local():
		return openRolling(l, o, names)
	}
	return openInPlace(l, o, names)
}

func openFile(ctx context.Context, env *app.Env, o *fileOptions) (app.Sink, error) {
	if err := appkit.ExpandHome(&o.Path, &o.Directory); err != nil {
		return nil, err
	}
	if o.Path == "" {
		if o.Directory == "" && o.DirectoryExpression == nil {
			o.Directory = filepath.Join(os.TempDir(), stockName)
		}
		return Open(ctx, env, vfs.Local, &o.Options)
	}
	if isStdout(o.Path) {
		return openStdout(ctx, env, &o.formatting)
	}
	if isDevice(o.Path) {
		return openDevice(env, o.Path, &o.formatting)
	}
	o.Directory, o.Name = filepath.Split(o.Path)
	o.Compress = "" // the name says the same
	return Open(ctx, env, vfs.Local, &o.Options)
}
