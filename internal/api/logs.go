package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/suggest"
)

const (
	// A reply has the last maxTail bytes of each log, and less of each where they would pass maxTails.
	maxTail, maxTails = 64 << 10, 1 << 20
	followInterval    = 100 * time.Millisecond
)

// An appLog is the log of one instance.
type appLog struct {
	label string
	index int
	path  string
}

// logsOf returns the logs of the app that the path names, or else of all. A stream that does not run has
// those of its first instances.
func (c *call) logsOf(s control.Stream) (logs []appLog) {
	instances := map[string]int{}
	for _, a := range liveApps(s) {
		instances[a.Label] = len(a.Instances)
	}
	for _, a := range s.Apps {
		for index := range max(instances[a.Label], 1) {
			logs = append(logs, appLog{a.Label, index, c.server.LogFile(s.Name, a.Label, index)})
		}
	}
	label := c.text("label")
	return slices.DeleteFunc(logs, func(log appLog) bool { return label != "" && log.label != label })
}

type logsResource struct {
	// Logs has the text of all instances of each app, by its deployment id.
	Logs map[string]string `json:"logs"`
}

func logs(c *call) error {
	s, err := c.stream()
	if err != nil {
		return err
	}
	chosen := c.logsOf(s)
	if len(chosen) == 0 {
		var labels []string
		for _, a := range s.Apps {
			labels = append(labels, a.Label)
		}
		return failf(http.StatusNotFound, "NoSuchApp", "%s has no app labelled %.60q%s", s.Name, c.text("label"), suggest.Hint(c.text("label"), labels))
	}
	tails := tails{}
	defer tails.close()
	texts := map[string]string{}
	var start []byte
	for _, log := range chosen {
		text, err := tails.of(log.path).end(min(maxTail, maxTails/int64(len(chosen))))
		if err != nil {
			return err
		}
		if c.flag("follow") {
			start = c.appendLines(start, log, text)
		} else if s.Release > 0 {
			texts[deploymentID(s, log.label)] += string(text)
		}
	}
	if !c.flag("follow") {
		return c.send(http.StatusOK, logsResource{texts})
	}
	ctx, end := c.live()
	defer end()
	if c.begin(http.StatusOK, textType); !c.push(start) {
		return nil
	}
	return c.follow(ctx, tails)
}

// follow looks at the stream anew in each round, as a release may bring other apps. It ends if the stream is destroyed.
func (c *call) follow(ctx context.Context, tails tails) error {
	for ctx.Err() == nil {
		s, err := c.stream()
		if isNotFound(err) {
			return nil
		}
		wait := followInterval
		for _, log := range c.logsOf(s) {
			text, err := tails.of(log.path).next()
			if err != nil {
				return err
			} else if len(text) == 0 {
				continue
			}
			if wait = 0; !c.push(c.appendLines(nil, log, text)) {
				return nil
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
	return nil
}

// appendLines starts each line with the app's label, unless only that app was asked for.
func (c *call) appendLines(to []byte, log appLog, text []byte) []byte {
	if c.text("label") != "" {
		return append(to, text...)
	}
	name := log.label
	if log.index > 0 {
		name = fmt.Sprintf("%s-%d", name, log.index)
	}
	for line := range bytes.Lines(text) {
		to = fmt.Appendf(to, "%s | %s\n", name, bytes.TrimSuffix(line, []byte("\n")))
	}
	return to
}
