package sink

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/javadate"
	"github.com/weir/weir/internal/vfs"
)

// A namer works out the file that a record goes to.
type namer struct {
	*ledger
	root         string // --directory, absolute if it is local
	name         string // with its suffix, unless it is computed
	subdirectory *app.Expr
	spelled      []string // the directories that subdirectory's own text may start with
	file         *app.Expr
	suffixed     func(string) string

	date       *javadate.Pattern
	zone       *time.Location
	lastOrigin *app.Origin
	lastDate   string
}

// A place is a file's path, and the directory that the user chose and that no record may lead out of.
type place struct{ root, path string }

func newNamer(l *ledger, o *Options) (n *namer, err error) {
	n = &namer{ledger: l, root: o.Directory, name: o.Name, subdirectory: o.DirectoryExpression, file: o.NameExpression, suffixed: o.suffixed}
	if n.date, n.zone, err = o.calendar(); err != nil {
		return nil, err
	}
	if n.subdirectory != nil && !varies(n.subdirectory) {
		dir, err := constantText(&n.subdirectory)
		if err != nil {
			return nil, app.Invalidf("directory-expression", "--directory-expression: %w", err)
		}
		n.root = path.Join(n.root, dir)
	} else if n.subdirectory != nil && o.Directory == "" {
		n.spelled = leadingLiterals(n.subdirectory.String())
	}
	if n.file != nil && !varies(n.file) {
		if n.name, err = constantText(&n.file); err != nil {
			return nil, app.Invalidf("name-expression", "--name-expression: %w", err)
		}
	}
	n.root = n.absolute(n.root)
	return n, nil
}

// constantText turns an expression that is always the same into text, and clears it.
func constantText(e **app.Expr) (string, error) {
	value, _ := (*e).Constant()
	*e = nil
	return textOf(value)
}

// leadingLiterals returns the strings that an expression, or a branch of it, starts with.
func leadingLiterals(source string) (literals []string) {
	for _, match := range regexp.MustCompile(`(?:^|[?:])[\s(]*(?:'([^']+)'|"([^"]+)")`).FindAllStringSubmatch(source, -1) {
		literals = append(literals, match[1]+match[2])
	}
	return literals
}

func (n *namer) absolute(dir string) string {
	if n.local() {
		return vfs.Local.Location(dir)
	}
	return path.Clean(dir)
}

// fixed returns the one path of all records, or "" if they may differ.
func (n *namer) fixed() string {
	if n.subdirectory != nil || n.file != nil || n.date != nil || n.name == "" {
		return ""
	}
	return path.Join(n.root, n.suffixed(n.name))
}

// place fails for a bad record. With neither a name nor an expression, the header file_name names the file.
func (n *namer) place(b *app.Batch, r *app.Record) (place, error) {
	root, dir, err := n.directoryOf(b, r)
	if err != nil {
		return place{}, fmt.Errorf("--directory-expression: %w", err)
	}
	name := n.name
	if name == "" {
		if name, err = n.nameOf(b, r); err != nil {
			return place{}, err
		}
	}
	return place{root, path.Join(dir, n.dateOf(r), n.suffixed(name))}, nil
}

func (n *namer) nameOf(b *app.Batch, r *app.Record) (name string, err error) {
	if n.file == nil {
		header, _ := r.Header("file_name")
		if name, _ = header.(string); name == "" {
			return "", errors.New("the record has no file_name header; give --name-expression")
		}
	} else if name, err = evalText(n.file, b, r); err != nil {
		return "", fmt.Errorf("--name-expression: %w", err)
	}
	if base := name[strings.LastIndexByte(name, '/')+1:]; base == "" || base == "." {
		return "", fmt.Errorf("%q is not the name of a file", name)
	}
	if path.IsAbs(name) {
		return "", fmt.Errorf("the file name %q leads out of its directory", name)
	}
	return name, checkSteps(name)
}

func (n *namer) directoryOf(b *app.Batch, r *app.Record) (root, dir string, err error) {
	if n.subdirectory == nil {
		return n.root, n.root, nil
	}
	if dir, err = evalText(n.subdirectory, b, r); err != nil {
		return "", "", err
	}
	var trusted string
	for _, literal := range n.spelled {
		if literal == dir {
			trusted = literal
		} else if parent, _ := path.Split(literal); strings.HasPrefix(dir, literal) && len(parent) > len(trusted) {
			trusted = parent
		}
	}
	root, rest := n.root, dir[len(trusted):]
	if trusted != "" {
		root = n.absolute(trusted)
	} else if path.IsAbs(dir) {
		if !within(root, dir) {
			return "", "", fmt.Errorf("%q is outside %s; --directory says where computed directories may be", dir, root)
		}
		rest = dir[len(root):]
	}
	return root, path.Join(root, rest), checkSteps(rest)
}

func (n *namer) dateOf(r *app.Record) string {
	if n.date == nil {
		return ""
	}
	if r.Origin == nil || r.Origin.Time.IsZero() {
		return string(n.date.AppendFormat(nil, time.Now().In(n.zone)))
	}
	if r.Origin != n.lastOrigin {
		n.lastOrigin, n.lastDate = r.Origin, string(n.date.AppendFormat(nil, r.Origin.Time.In(n.zone)))
	}
	return n.lastDate
}

func evalText(e *app.Expr, b *app.Batch, r *app.Record) (string, error) {
	value, err := e.Eval(b, r)
	if err != nil {
		return "", err
	}
	return textOf(value)
}

func textOf(value app.Value) (string, error) {
	if value.IsNull() {
		return "", errors.New("the result is null")
	}
	text := string(value.AppendPayload(nil))
	if text == "" {
		return "", errors.New("the result is empty")
	}
	return text, nil
}

// maxPath is the length of the longest key in S3 and Azure.
const maxPath = 1024

// checkSteps refuses the computed part of a path if it climbs, or if some file system could not hold it.
func checkSteps(computed string) error {
	const maxStep = 255
	if err := checkLength(computed); err != nil {
		return err
	}
	if !utf8.ValidString(computed) || strings.ContainsFunc(computed, unicode.IsControl) {
		return fmt.Errorf("the path %q has a control character or is not UTF-8", computed)
	}
	for step := range strings.FieldsFuncSeq(computed, func(r rune) bool { return r == '/' || r == '\\' }) {
		if step == ".." {
			return fmt.Errorf("the path %q leads out of its directory", computed)
		} else if len(step) > maxStep {
			return fmt.Errorf("the name %.40q... is longer than %d bytes", step, maxStep)
		}
	}
	return nil
}

func checkLength(file string) error {
	if len(file) > maxPath {
		return fmt.Errorf("the path %.40q... is longer than %d bytes", file, maxPath)
	}
	return nil
}

func within(dir, file string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// admit says why a record must not be written to p.
func (n *namer) admit(p place) error {
	if n.local() && !within(realPath(p.root), realPath(p.path)) {
		return fmt.Errorf("%s leads out of %s by a link", p.path, p.root)
	}
	if !n.local() {
		return cmp.Or(checkLength(p.path), n.refuseInput(p.path))
	}
	return n.refuseInput(p.path)
}

// admitRoot refuses at the start what admit would refuse for every record, given one file's name.
func (n *namer) admitRoot(name string) error {
	if n.subdirectory != nil {
		return nil
	}
	file := path.Join(n.root, n.dateOf(new(app.Record)), name)
	err := n.refuseInput(file)
	if n.local() {
		err = cmp.Or(err, checkWritable(file))
	} else {
		err = cmp.Or(err, checkLength(file))
	}
	if err != nil {
		return &app.Invalid{Cause: err}
	}
	return nil
}

// isBadName reports whether a file system refused a path itself, so that trying it again is no use.
func isBadName(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errors.Is(err, fs.ErrInvalid) || slices.Contains([]syscall.Errno{
		syscall.ENAMETOOLONG, syscall.EISDIR, syscall.ENOTDIR, syscall.EEXIST, syscall.ENOTEMPTY, syscall.ELOOP, syscall.EILSEQ,
	}, errno)
}
