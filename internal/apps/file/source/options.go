package source

import (
	"cmp"
	"regexp"
	"time"

	"github.com/weir/weir/app"
)

// fileOptions are common to all file systems.
type fileOptions struct {
	Path      string         `opt:"path,identity" doc:"File or glob to read at once; ** matches any depth."`
	Directory string         `opt:"directory,identity" also:"remote-dir" doc:"Directory to watch. Each file is read once it is complete."`
	Pattern   string         `opt:"filename-pattern" doc:"Glob that the names in the directory must match."`
	Regex     *regexp.Regexp `opt:"filename-regex" doc:"Regular expression that the names in the directory must match as a whole."`
	Recursive bool           `opt:"recursive" doc:"Also watch the directory's subdirectories."`
	Mode      mode           `opt:"mode,identity" enum:"lines,csv,json,contents,ref" doc:"What one record is. The default is contents for a directory, and otherwise lines."`
	formatOptions
	Settle time.Duration  `opt:"settle" default:"2s" doc:"How long a file must stay unchanged to count as complete."`
	Poll   *time.Duration `opt:"poll" also:"delay-when-empty,fixed-delay,spring.integration.poller.fixed-delay" doc:"How often to look for changes. The default is 1s, or never on a disk that announces them."`
	Delete bool           `opt:"delete" also:"delete-remote-files,delete-source-files" doc:"Delete each file once all of it is safely delivered."`
	MoveTo string         `opt:"move-to" doc:"Directory to move each file to once all of it is safely delivered."`

	PreventDuplicates bool `opt:"prevent-duplicates" default:"true" doc:"Files already read are remembered. False is accepted only if they are deleted or moved."`
	WithMarkers       bool `opt:"with-markers" default:"false" doc:"Only false is accepted: records carry their file's name instead."`
}

// Options are those of a source on a remote file system, to embed beside the options that say where it is.
type Options struct {
	fileOptions
	RenameTo     *app.Expr `opt:"rename-remote-files-to" doc:"Path to move each file to once it is safely delivered; the payload is its present path."`
	ListOnly     bool      `opt:"list-only,identity" doc:"Send each file's remote path instead of reading it."`
	LocalDir     string    `opt:"local-dir,local" doc:"With --mode=ref, where files are downloaded to and kept. By default a copy lasts until its record is delivered."`
	PreserveTime bool      `opt:"preserve-timestamp" default:"true" doc:"Give a downloaded file the remote file's modification time."`
}

type localOptions struct {
	fileOptions
	Tail string `opt:"tail,identity" doc:"File or glob to read from its start and then follow, across rotation and truncation."`
}

// Validate checks that the options fit together.
func (o *Options) Validate(*app.Scope) error {
	switch {
	case (o.Path == "") == (o.Directory == ""):
		return app.Invalidf("", "give either --path (a file or glob) or --directory")
	case count(o.Delete, o.MoveTo != "", o.RenameTo != nil) > 1:
		return app.Invalidf("delete", "a file can be deleted or moved, but give only one of these options")
	case o.ListOnly && o.disposes():
		return app.Invalidf("list-only", "--list-only reads no file, so it cannot delete or move one")
	case !o.PreventDuplicates && !o.disposes():
		return app.Invalidf("prevent-duplicates", "files already read are always remembered; use --fresh to read them again")
	}
	return o.check()
}

func (o *localOptions) Validate(scope *app.Scope) error {
	switch {
	case count(o.Path != "", o.Directory != "", o.Tail != "") != 1:
		return app.Invalidf("", "give one of --path (a file or glob), --directory or --tail")
	case o.Tail == "":
		return (&Options{fileOptions: o.fileOptions}).Validate(scope)
	case o.mode().whole():
		return app.Invalidf("mode", "a followed file is never whole; --tail needs --mode=lines, csv or json")
	case o.Delete || o.MoveTo != "":
		return app.Invalidf("tail", "a followed file is never finished, so it cannot be deleted or moved")
	}
	return o.check()
}

func (o *fileOptions) check() error {
	switch {
	case o.Directory == "" && (o.Pattern != "" || o.Regex != nil || o.Recursive):
		return app.Invalidf("", "--filename-pattern, --filename-regex and --recursive need --directory; elsewhere write a glob")
	case o.Pattern != "" && o.Regex != nil:
		return app.Invalidf("filename-regex", "give --filename-pattern or --filename-regex, not both")
	case o.WithMarkers:
		return app.Invalidf("with-markers", "there are no start and end markers; each record has the header file_name")
	case o.Poll != nil && *o.Poll == 0:
		return app.Invalidf("poll", "--poll must be more than 0")
	}
	if err := checkPattern(o.Pattern); err != nil {
		return &app.Invalid{Option: "filename-pattern", Cause: err}
	}
	return o.formatOptions.check(o.mode())
}

func (o *fileOptions) mode() mode {
	if o.Directory != "" {
		return cmp.Or(o.Mode, modeContents)
	}
	return cmp.Or(o.Mode, modeLines)
}

func (o *Options) disposes() bool { return o.Delete || o.MoveTo != "" || o.RenameTo != nil }

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
