package vfs

import (
	"cmp"
	"time"
)

// Remote holds the options that all file systems on a network share.
type Remote struct {
	Timeout time.Duration `opt:"timeout" default:"1m" doc:"How long a server may stay silent before that counts as an outage."`
}

// Patience is the timeout, which cannot be turned off.
func (r Remote) Patience() time.Duration { return cmp.Or(r.Timeout, time.Minute) }
