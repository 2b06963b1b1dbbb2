package main

import (
	"net"
	"strconv"
)

func (t *trial) address() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(t.port)) }

// serve starts the trial's program on a free loopback port, puts it under load and stops it.
// The load gives the records, the wall time and the latency; CPU time and memory are the whole server's.
func (t *trial) serve(server func(port int) command, load func(*trial, *process) (result, error)) (result, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return result{}, err
	}
	t.port = free.Addr().(*net.TCPAddr).Port
	if err := free.Close(); err != nil {
		return result{}, err
	}

	p, err := t.start(t.binary, server(t.port))
	if err != nil {
		return result{}, err
	}
	err = p.until("it listened", func() (bool, error) {
		conn, refused := net.Dial("tcp", t.address())
		if refused != nil {
			return false, nil
		}
		return true, conn.Close()
	})
	if err != nil {
		return result{}, p.abandon(err)
	}
	loaded, err := load(t, p)
	if err != nil {
		return result{}, p.abandon(err)
	}
	used, err := p.stop(loaded.records)
	used.wall, used.p99 = loaded.wall, loaded.p99
	return used, err
}

// weirServer is a network source that writes to a file.
func weirServer(source string) func(port int) command {
	return func(port int) command {
		return weirRun(source + " --port=" + strconv.Itoa(port) + " | file --path=" + outName)
	}
}
