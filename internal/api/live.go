package api

import (
	"context"
	"encoding/json/v2"
	"net/http"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/view"
)

// lastWriteTime is how long a reply that has been ended may wait for a client that does not read.
const lastWriteTime = time.Second

// live returns the context of a reply that has no end of its own. It ends when the client goes or the server stops.
// The caller must call end before it returns.
func (c *call) live() (ctx context.Context, end func()) {
	ctx, cancel := context.WithCancel(c.r.Context())
	connection, shutdown, watched := http.NewResponseController(c.w), c.shutdown(), make(chan struct{})
	_ = connection.SetWriteDeadline(time.Time{}) // not every writer has a connection
	go func() {
		defer close(watched)
		select {
		case <-ctx.Done():
			return
		case <-c.server.Closing():
		case <-shutdown.Done():
		}
		cancel()
		_ = connection.SetWriteDeadline(time.Now().Add(lastWriteTime))
	}()
	return ctx, func() {
		cancel()
		<-watched
	}
}

// shutdown ends when the HTTP server starts to shut down, and so to wait for its replies.
func (c *call) shutdown() context.Context {
	server, _ := c.r.Context().Value(http.ServerContextKey).(*http.Server)
	if server == nil {
		return context.Background()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shutdowns[server] == nil {
		ctx, cancel := context.WithCancel(context.Background())
		c.shutdowns[server] = ctx
		server.RegisterOnShutdown(cancel)
	}
	return c.shutdowns[server]
}

// push sends more of a live reply at once, and reports whether anybody is there to read on.
func (c *call) push(data []byte) bool {
	_, err := c.w.Write(data)
	return err == nil && http.NewResponseController(c.w).Flush() == nil && c.r.Method != http.MethodHead
}

type peeked struct {
	App string `json:"app"`
	view.Content
}

func peek(c *call) error {
	ctx, end := c.live()
	defer end()
	if given := c.text("timeout"); given != "" {
		timeout, err := app.ParseDuration(given)
		if err != nil || timeout < 0 {
			return badValuef("timeout is a duration such as 10s, not %.60q", given)
		}
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
	}
	label, records, err := c.server.Peek(ctx, c.text("name"), c.text("label"))
	if err != nil {
		return err
	}
	// Whoever has the headers can rely on seeing what is sent from then on.
	if c.begin(http.StatusOK, ndjsonType); !c.push(nil) {
		return nil
	}
	left := c.integer("limit")
	for record := range records {
		line, err := json.Marshal(peeked{label, view.ContentOf(&record)}, replyOptions)
		if err != nil {
			return err
		}
		if left--; !c.push(append(line, '\n')) || left == 0 {
			break
		}
	}
	return nil
}

const backupType = "application/gzip"

func backup(c *call) error {
	ctx, end := c.live()
	defer end()
	c.server.Log.Info("making a backup", "user", c.actor().Name)
	return c.server.Backup(download{ctx, c})
}

// A download begins with its first byte, so that a failure before that gets a proper answer.
type download struct {
	ctx context.Context
	*call
}

func (d download) Write(data []byte) (int, error) {
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
	if !d.begun {
		d.w.Header().Set("Content-Disposition", `attachment; filename="weir-backup.tar.gz"`)
		d.begin(http.StatusOK, backupType)
	}
	return d.w.Write(data)
}
