// Package tcp has the source and the sink that carry framed records over TCP.
package tcp

import (
	"cmp"
	"context"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/framing"
	"github.com/weir/weir/internal/intake"
)

// Apps are this package's part of the catalogue.
var Apps = []*app.Declaration{source, sink}

const framings = "`CRLF`, `LF` and `NULL` end a frame with those bytes; `STXETX` puts it between 0x02 and 0x03; " +
	"`L1`, `L2` and `L4` put its big-endian length, of that many bytes, before it; with `RAW` a connection carries one frame."

var source = app.NewSource("tcp", "Listens on a TCP port and emits a record per frame.", openSource,
	app.Volatile,
	app.Prefix("tcp", "tcp.supplier"),
	app.Ignores("nio", "use-direct-buffers"),
	app.Details(framings+"\n\n"+
		"A last line needs no terminator if the sender closes the connection after it. Any other unfinished frame, "+
		"and the start of one that is longer than `--buffer-size`, becomes a dead letter.\n\n"+
		"Records have the headers `ip_address`, `ip_hostname` and `ip_tcp_remotePort`. "+
		"TCP has no acknowledgement, so a crash loses what was received and not yet committed."),
	app.Example("tcp --port=1234 --decoder=LF | log"),
)

type sourceOptions struct {
	Port          int           `opt:"port" default:"1234" doc:"Port to listen on. 0 picks a free one."`
	Decoder       framing.Kind  `opt:"decoder" enum:"CRLF,LF,NULL,STXETX,RAW,L1,L2,L4" default:"CRLF" doc:"How frames are told apart."`
	BufferSize    app.Size      `opt:"buffer-size" default:"1MiB" doc:"Longest frame."`
	SocketTimeout time.Duration `opt:"socket-timeout" default:"2m" doc:"Closes a connection that is silent for this long. 0 never does."`
	ReverseLookup bool          `opt:"reverse-lookup" doc:"Asks DNS for the name in the ip_hostname header, which otherwise holds the address."`
	intake.Options
}

func (o *sourceOptions) Validate(*app.Scope) error {
	return cmp.Or(o.Check(o.Port), intake.CheckSize("buffer-size", o.BufferSize, app.MaxRecord))
}

func openSource(_ context.Context, env *app.Env, o *sourceOptions) (app.Source, error) {
	return intake.Open(env, intake.Config{
		Options: o.Options, Port: o.Port, Scheme: "tcp", Capacity: intake.StreamCapacity, ReverseLookup: o.ReverseLookup,
		Serve: intake.Frames(o.Decoder, int(o.BufferSize), o.SocketTimeout),
	})
}
