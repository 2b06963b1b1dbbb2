// Package syslog has the source that receives syslog messages over TCP, UDP, TLS and RELP.
package syslog

import (
	"cmp"
	"context"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/framing"
	"github.com/weir/weir/internal/format/javadate"
	"github.com/weir/weir/internal/format/syslog"
	"github.com/weir/weir/internal/intake"
)

// Apps are this package's part of the catalogue.
var Apps = []*app.Declaration{source}

var source = app.NewSource("syslog", "Receives syslog messages and emits each as a JSON object.", open,
	app.Volatile,
	app.Prefix("syslog", "syslog.supplier"),
	app.Ignores("nio"),
	app.Details("RFC 3164 and RFC 5424 are told apart per message, and so are the two framings of TCP: a length first, or a line feed last.\n\n"+
		"Both kinds get the keys `FACILITY`, `SEVERITY`, `TIMESTAMP`, `HOST`, `TAG` and `MESSAGE`; RFC 5424 adds `VERSION`, "+
		"`APP_NAME`, `PROCID`, `MSGID` and `STRUCTURED_DATA`. With `--rfc=5424` they get Spring's keys that start with `syslog_` instead. "+
		"A line of neither kind is kept whole under `UNDECODED`. A stamp without a year gets the one that puts it nearest to its arrival.\n\n"+
		"With `--protocol=relp` a message is acknowledged once it is committed, so a crash loses none, though the sender may repeat some. "+
		"TCP and UDP have no acknowledgement, so there a crash loses what was received and not yet committed."),
	app.Example("syslog --port=1514 --protocol=both | file --directory=logs --name=syslog --roll-size=128MiB --compress=zstd"),
	app.Example("syslog --port=2514 --protocol=relp | filter --expression='payload.SEVERITY <= 3' | log"),
)

// longest keeps a message's JSON within [app.MaxRecord] even if every byte needs an escape and stands in it twice.
const longest = 1 << 20

type options struct {
	Port          int           `opt:"port" default:"1514" doc:"Port to listen on. 0 picks a free one."`
	Protocol      string        `opt:"protocol" enum:"tcp,udp,both,relp" default:"tcp" doc:"What senders speak. With both, TCP and UDP share the port."`
	RFC           syslog.Keys   `opt:"rfc" enum:"3164,5424" default:"3164" doc:"Whose keys the JSON has. Messages of both kinds are always understood."`
	TimeZone      string        `opt:"time-zone" doc:"Zone of stamps that name none, such as Europe/Paris or UTC. The default is this machine's."`
	BufferSize    app.Size      `opt:"buffer-size" default:"1MiB" doc:"Longest message. The start of a longer one becomes a dead letter."`
	SocketTimeout time.Duration `opt:"socket-timeout" default:"0" doc:"Closes a connection that is silent for this long. 0 never does."`
	ReverseLookup bool          `opt:"reverse-lookup" doc:"Asks DNS for the name in a connection's ip_hostname header. Otherwise, and for UDP, it holds the address."`
	intake.Options
}

func (o *options) Validate(*app.Scope) error {
	if o.TLSCert != "" && o.takesUDP() {
		return app.Invalidf("protocol", "TLS needs --protocol=tcp or relp; UDP would stay open to anyone, unencrypted")
	}
	return cmp.Or(o.Check(o.Port), intake.CheckSize("buffer-size", o.BufferSize, longest))
}

func (o *options) takesUDP() bool { return o.Protocol == "udp" || o.Protocol == "both" }

func open(_ context.Context, env *app.Env, o *options) (_ app.Source, err error) {
	zone := time.Local
	if o.TimeZone != "" {
		if zone, err = javadate.LoadZone(o.TimeZone); err != nil {
			return nil, app.Invalidf("time-zone", "--time-zone: %w", err)
		}
	}
	config := intake.Config{
		Options: o.Options, Port: o.Port, Capacity: intake.StreamCapacity, ReverseLookup: o.ReverseLookup,
		Headers: (*app.Headers)(nil).With(app.ContentType, "application/json"),
		Decode:  func(b *app.Batch) { decode(b, o.RFC, zone) },
	}
	limit := int(o.BufferSize)
	switch o.Protocol {
	case "tcp", "both":
		config.Scheme, config.Serve = "tcp", intake.Frames(framing.Syslog, limit, o.SocketTimeout)
	case "relp":
		config.Scheme, config.Serve = "relp", func(c *intake.Conn) { serveRELP(c, limit, o.SocketTimeout) }
		config.SegmentSize = relpSegment
	}
	if o.takesUDP() {
		config.Datagram = func(data []byte, p *intake.Parcel) {
			if len(data) > limit {
				p.Reject(data[:limit], framing.TooLong(limit))
			} else if len(data) > 0 {
				p.Add(data)
			}
		}
	}
	return intake.Open(env, config)
}

// decode replaces each line by its JSON.
func decode(b *app.Batch, keys syslog.Keys, zone *time.Location) {
	if len(b.Records) == 0 {
		return
	}
	converter := syslog.NewConverter(keys, b.Records[0].Origin.Time.In(zone))
	for i := range b.Records {
		r := &b.Records[i]
		r.Payload = b.Keep(converter.Append(b.Buffer(), r.Payload))
	}
}
