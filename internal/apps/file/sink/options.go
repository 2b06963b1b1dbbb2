package sink

import (
	"cmp"
	"strings"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/javadate"
)

// What to do with a file that exists.
const (
	modeAppend  = "APPEND"
	modeReplace = "REPLACE"
	modeFail    = "FAIL"
	modeIgnore  = "IGNORE"
)

// Options say where and how files are written, on any file system. Embed them in a sink's options.
type Options struct {
	Directory           string    `opt:"directory" also:"remote-dir" doc:"Directory to write in. It is created if it is missing."`
	DirectoryExpression *app.Expr `opt:"directory-expression" doc:"Computes each record's directory, within --directory if that is given."`
	DatePattern         string    `opt:"date-pattern" doc:"Java date pattern, such as yyyy/MM/dd, for a subdirectory by the time when a record was taken in."`
	TimeZone            string    `opt:"time-zone" doc:"Zone for --date-pattern, such as UTC or Europe/Paris. The default is the machine's."`
	Name                string    `opt:"name" doc:"Name of the file, or the start of each rolling file's name."`
	NameExpression      *app.Expr `opt:"name-expression" also:"filename-expression,key-expression" doc:"Computes each record's file name, which cannot lead out of the directory."`
	Suffix              string    `opt:"suffix" doc:"Extension to add to the name."`
	Mode                string    `opt:"mode" enum:"APPEND,REPLACE,FAIL,IGNORE" doc:"What to do with a file that exists. Lines are appended and whole files replaced by default."`

	formatting

	RollSize  *app.Size      `opt:"roll-size" doc:"Most bytes in a rolling file, counted before compression; 0 is no limit. The default is 128MiB, or no limit with --roll-count."`
	RollCount int64          `opt:"roll-count" doc:"Closes a rolling file at this many records."`
	RollAge   *time.Duration `opt:"roll-age" doc:"Closes a rolling file this long after its first record; 0 is never. The default is 5m."`
	RollIdle  time.Duration  `opt:"roll-idle" doc:"Closes a rolling file that has had no record for this long."`
	Compress  compression    `opt:"compress" enum:"gzip,zstd" doc:"Compresses rolling files."`

	Copy string `opt:"copy,local" enum:"contents,ref" doc:"Makes one file of each record: from its payload, or from the local file that its payload names."`
}

type fileOptions struct {
	Path string `opt:"path" doc:"The one file to write, in place of --directory and --name."`
	Options
}

// A given says whether an option was given.
type given struct {
	option string
	is     bool
}

// firstOf returns the first option that was given, or "".
func firstOf(options ...given) string {
	for _, o := range options {
		if o.is {
			return o.option
		}
	}
	return ""
}

// rollingOption returns an option that asks for rolling files, or "".
func (o *Options) rollingOption() string {
	return firstOf(given{"roll-size", o.RollSize != nil}, given{"roll-count", o.RollCount > 0}, given{"roll-age", o.RollAge != nil},
		given{"roll-idle", o.RollIdle > 0}, given{"compress", o.Compress != ""}, given{"format", o.Format == formatParquet},
		given{"suffix", o.Copy == "" && o.formatOf(o.suffixed("x")) == formatParquet},
		given{"name", o.Copy == "" && o.formatOf(o.suffixed(o.Name)) == formatParquet})
}

func (o *Options) appends() bool { return o.Mode == "" || o.Mode == modeAppend }

// computed reports whether expressions choose among files.
func (o *Options) computed() bool { return varies(o.NameExpression) || varies(o.DirectoryExpression) }

func varies(e *app.Expr) bool {
	if e == nil {
		return false
	}
	_, constant := e.Constant()
	return !constant
}

func (o *Options) suffixed(name string) string {
	suffix := "." + strings.TrimPrefix(o.Suffix, ".")
	if o.Suffix == "" || strings.HasSuffix(name, suffix) {
		return name
	}
	return name + suffix
}

// Validate refuses options that conflict. [Open] calls it too.
func (o *Options) Validate(*app.Scope) error {
	if o.Name != "" && o.NameExpression != nil {
		return app.Invalidf("name-expression", "give --name or --name-expression, not both")
	}
	if _, _, err := o.calendar(); err != nil {
		return err
	}
	if other := cmp.Or(o.rollingOption(), o.formatOption()); o.Copy != "" && other != "" {
		return app.Invalidf(other, "--copy writes each file unchanged, so --%s does not apply", other)
	}
	if o.Copy != "" && o.Mode == modeAppend {
		return app.Invalidf("mode", "--copy writes whole files, so --mode is REPLACE, FAIL or IGNORE")
	}
	return o.checkFormat(o.formatOf(o.suffixed(o.Name)))
}

// calendar returns the date pattern, which may be nil, and its zone.
func (o *Options) calendar() (pattern *javadate.Pattern, zone *time.Location, err error) {
	if zone = time.Local; o.TimeZone != "" {
		if zone, err = javadate.LoadZone(o.TimeZone); err != nil {
			return nil, nil, app.Invalidf("time-zone", "--time-zone: %w", err)
		}
	}
	if o.DatePattern != "" {
		if pattern, err = javadate.Compile(o.DatePattern); err != nil {
			return nil, nil, app.Invalidf("date-pattern", "--date-pattern: %w", err)
		}
	}
	return pattern, zone, nil
}

func (o *fileOptions) Validate(scope *app.Scope) error {
	if o.Path == "" {
		return o.Options.Validate(scope)
	}
	if other := firstOf(given{"directory", o.Directory != ""}, given{"directory-expression", o.DirectoryExpression != nil},
		given{"name", o.Name != ""}, given{"name-expression", o.NameExpression != nil}, given{"suffix", o.Suffix != ""},
		given{"date-pattern", o.DatePattern != ""}, given{"copy", o.Copy != ""}); other != "" {
		return app.Invalidf(other, "--path names the whole file, so --%s does not apply; use --directory in place of --path", other)
	}
	if strings.HasSuffix(o.Path, "/") {
		return app.Invalidf("path", "--path=%s names a directory; add a file name, or use --directory", o.Path)
	}
	if o.formatOf(o.Path) == formatParquet {
		return app.Invalidf("path", "a Parquet file cannot be appended to, as --path needs; use --directory=DIR --format=parquet")
	}
	switch other := o.rollingOption(); {
	case other == "compress" && o.Compress == o.compressionOf(o.Path):
	case other == "compress":
		return app.Invalidf(other, "to compress --path, end it in %s; for rolling files use --directory and --name", o.Compress.extension())
	case other != "":
		return app.Invalidf(other, "--path is one file, and --%s makes many; use --directory and --name", other)
	}
	return o.checkFormat(o.formatOf(o.Path))
}
