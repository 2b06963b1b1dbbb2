package main

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"regexp"
	"strings"
	"time"
)

var (
	weirSyslog = entrant{program: "weir", run: func(t *trial) (result, error) {
		return t.serve(weirServer("syslog"), sendSyslog)
	}}
	rsyslog = entrant{program: "rsyslogd", run: func(t *trial) (result, error) {
		return t.serve(func(int) command {
			return command{args: []string{"-n", "-iNONE", "-f"}, settings: "syslog.rsyslog.conf"}
		}, sendSyslog)
	}}
)

// sendSyslog times the input from its first byte on one connection until its last line is in the output.
func sendSyslog(t *trial, server *process) (result, error) {
	in, err := os.Open(t.in)
	if err != nil {
		return result{}, err
	}
	defer in.Close()
	conn, err := net.Dial("tcp", t.address())
	if err != nil {
		return result{}, err
	}
	defer conn.Close()

	began := time.Now()
	sent := make(chan error, 1)
	go func() {
		_, err := io.Copy(conn, in)
		sent <- err
	}()
	if err := awaitLines(server, t.out(), t.records); err != nil {
		conn.Close()
		return result{}, errors.Join(err, <-sent)
	}
	return result{records: t.records, wall: time.Since(began)}, <-sent
}

// stallLimit is how long an unfinished output may stand still before its lines count as lost.
const stallLimit = 30 * time.Second

// awaitLines follows a growing file until it has so many lines.
func awaitLines(writer *process, path string, want int) error {
	var f *os.File
	err := writer.until("it made its output", func() (ok bool, err error) {
		if f, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return err
	}
	defer f.Close()

	buf, lines, grew := make([]byte, 256<<10), 0, time.Now()
	return writer.until("all lines were written", func() (bool, error) {
		for lines < want {
			n, err := f.Read(buf)
			switch {
			case err == nil:
				lines, grew = lines+bytes.Count(buf[:n], []byte("\n")), time.Now()
			case !errors.Is(err, io.EOF):
				return false, err
			case time.Since(grew) > stallLimit:
				return false, fmt.Errorf("the output stopped at %d of %d lines", lines, want)
			default:
				return false, nil
			}
		}
		return true, nil
	})
}

var (
	timeOfDay   = regexp.MustCompile(`\d\d:\d\d:\d\d`)
	programName = regexp.MustCompile(`^\w+`)
)

// syslogFields is the essence of a parsed syslog line. Parsers differ, all fairly, in the year that they guess
// and in where they put the process id, so those are left out.
func syslogFields(line []byte) ([]byte, error) {
	var m struct {
		Facility  int    `json:"FACILITY"`
		Severity  int    `json:"SEVERITY"`
		Timestamp string `json:"TIMESTAMP"`
		Host      string `json:"HOST"`
		Tag       string `json:"TAG"`
		Message   string `json:"MESSAGE"`
	}
	if err := json.Unmarshal(line, &m); err != nil {
		return nil, err
	}
	_, text, ok := strings.Cut(m.Message, "seq=")
	if !ok {
		return nil, errors.New("MESSAGE lacks the text that was sent")
	}
	return fmt.Append(nil, m.Facility, " ", m.Severity, " ", timeOfDay.FindString(m.Timestamp), " ", m.Host, " ",
		programName.FindString(m.Tag), " ", text), nil
}
