package source

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"hash/crc32"
	"io"
	"log/slog"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/text"
)

// errChanged says that a file does not start with the text that was read from it.
var errChanged = errors.New("the file has changed")

// A reader cuts the text of one input into pieces, and moves its position along.
type reader struct {
	subject
	*position
	log       *slog.Logger
	newCutter func() cut.Cutter

	text   *text.Reader
	cutter cut.Cutter
	// rest is the text that was read after the mark, or after the mark Before if there is one.
	rest []byte
	// expected is about how much text is left, if that is known.
	expected int64
	ended    bool
}

func (o *formatOptions) newReader(m mode, s subject, p *position, log *slog.Logger) *reader {
	s.headers = s.headers.With(app.ContentType, m.contentType())
	return &reader{subject: s, position: p, log: log, newCutter: func() cut.Cutter { return o.newCutter(m, s.name) }}
}

// resumeAt reads on from in, which is plain text that stands at the reader's mark.
func (r *reader) resumeAt(in io.Reader) error {
	r.text = &text.Reader{Reader: in, Plain: true}
	return r.restoreCutter()
}

// resume reads the stored bytes from their start up to the reader's mark, and fails with errChanged if they differ.
func (r *reader) resume(ctx context.Context, in io.Reader, charset text.Charset) (err error) {
	if r.text, err = text.NewReader(in, charset); err != nil {
		return err
	}
	last := r.At.Offset
	if r.Before != nil {
		last = r.Before.Offset
	}
	sum := crc32.NewIEEE()
	for left := last; left > 0 && err == nil; left -= 16 << 20 {
		if _, err = io.CopyN(sum, r.text, min(left, 16<<20)); err == nil {
			err = ctx.Err()
		}
	}
	if r.rest = make([]byte, r.At.Offset-last); err == nil {
		_, err = io.ReadFull(r.text, r.rest)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || err == nil && crc32.Update(sum.Sum32(), crc32.IEEETable, r.rest) != r.At.Sum {
		return errChanged
	} else if err != nil {
		return err
	}
	r.Plain = r.text.Plain
	return r.restoreCutter()
}

func (r *reader) restoreCutter() error {
	if r.cutter = r.newCutter(); r.At.Cutter == nil {
		return nil
	}
	return json.Unmarshal(r.At.Cutter, r.cutter)
}

func (r *reader) close() {
	if r.text != nil {
		r.text.Close()
	}
}

// read adds about one batch's worth of pieces to out. It returns io.EOF after the last piece, or errIdle if the input
// did; the position holds whatever the error. If settled, idle input is cut as if it had ended.
func (r *reader) read(out *filling, settled bool) error {
	data, readErr := r.load(out)
	final := r.ended || settled && errors.Is(readErr, errIdle)
	data, err := r.rejoin(data, final)
	for err == nil && r.Before == nil {
		var p cut.Piece
		if p, err = r.cutter.Cut(data, final); err != nil || p.Size == 0 {
			break
		}
		if p.Ending != cut.Closed {
			r.Before, r.Ending = new(r.At), p.Ending
		}
		if r.take(out, p, data[:p.Size]); r.Before == nil {
			data = data[p.Size:]
		}
	}
	if cap(r.rest) > app.BatchBytes && len(data) < app.BatchBytes {
		r.rest = nil
	}
	if r.rest = append(r.rest[:0], data...); err != nil {
		return err
	}
	return readErr
}

// load returns the rest, and after it what one buffer holds of the text that follows.
func (r *reader) load(out *filling) (data []byte, err error) {
	size := app.BatchBytes
	if r.expected > 0 && r.expected < app.BatchBytes {
		size = len(r.rest) + int(r.expected) + 1 // the extra byte finds the end
	}
	r.expected = 0
	data = out.Alloc(max(min(max(size, 2*len(r.rest)), cut.Window), len(r.rest)+1))
	out.reserved += len(data)
	n := copy(data, r.rest)
	for n < len(data) && err == nil && !r.ended {
		var more int
		more, err = r.text.Read(data[n:])
		n, r.ended = n+more, errors.Is(err, io.EOF)
	}
	if r.ended {
		err = io.EOF
	}
	return data[:n:n], err
}

// rejoin deals with text that follows a record which was taken for the last. A line end confirms the record.
// Anything else means that only a part of it was sent, so it is cut again and sent whole, under a new id.
func (r *reader) rejoin(data []byte, final bool) ([]byte, error) {
	if r.Before == nil {
		return data, nil
	}
	next := data[r.At.Offset-r.Before.Offset:]
	if len(next) == 0 || string(next) == "\r" && !final {
		return data, nil
	}
	if r.Ending == cut.Open && (next[0] == '\n' || next[0] == '\r') {
		size := 1 + count(bytes.HasPrefix(next, []byte("\r\n")))
		r.Before, r.Ending = nil, cut.Closed
		r.advance(next[:size], 1)
		return next[size:], nil
	}
	r.Origin, r.At = digest(r.Origin, r.At.Offset), *r.Before
	r.Before, r.Ending = nil, cut.Closed
	return data, r.restoreCutter()
}

func (r *reader) take(out *filling, p cut.Piece, data []byte) {
	if r.Followed != nil && r.At.Offset == 0 {
		// A file that is emptied and refilled keeps its name and inode, so its first line joins in its records' ids.
		first, _, _ := bytes.Cut(data[:min(len(data), 1<<10)], []byte{'\n'})
		r.Origin = digest(r.Origin, string(first))
	}
	if p.Decode != nil {
		out.pieces = append(out.pieces, piece{first: r.record(r.Origin, r.At.Lines+1), decode: p.Decode})
	}
	if p.Note != "" {
		r.log.Warn(p.Note, "file", r.name)
	}
	out.size += int64(len(data))
	r.Lossy, r.At.Cutter = r.Lossy || p.Lossy, encode(r.cutter)
	r.advance(data, p.Lines)
}

func (r *reader) advance(data []byte, lines int) {
	r.At.Offset += int64(len(data))
	r.At.Lines += int64(lines)
	r.At.Sum = crc32.Update(r.At.Sum, crc32.IEEETable, data)
}

// giveUp makes a dead letter of the reason why the rest of an input cannot be read, unless an earlier try did.
func (r *reader) giveUp(out *filling, cause error) {
	r.log.Warn("cannot read the rest of the input", "file", r.name, "line", r.At.Lines+1, "cause", cause)
	fault := digest(r.At.Offset, cause)
	if r.Fault == fault {
		return
	}
	letter := r.record(digest(r.Origin, fault), r.At.Lines+1)
	letter.Payload = bytes.Clone(r.rest[:min(len(r.rest), 1<<10)])
	out.Reject(letter, cause)
	out.size++
	r.Fault = fault
}
