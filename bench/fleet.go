package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	fleetSize = 1000
	// fleetIdle is long enough for each stream to tick once more.
	fleetIdle = 65 * time.Second
)

var fleetEntrants = []entrant{{program: "weir", run: weirFleet}, {program: "benthos", run: benthosFleet}}

func (t *trial) fleetSize() int { return int(math.Ceil(fleetSize * t.scale)) }

// weirFleet deploys the streams, and measures the server's next start.
func weirFleet(t *trial) (result, error) {
	_, err := t.serve(serverCommand, func(t *trial, _ *process) (_ result, err error) {
		for i := 0; i < t.fleetSize() && err == nil; i++ {
			err = t.deploy(fmt.Sprint("s", i), ticks)
		}
		return result{}, err
	})
	logs := filepath.Join(t.dir, "data", "server", "logs")
	for i := range t.fleetSize() {
		err = errors.Join(err, os.Truncate(filepath.Join(logs, fmt.Sprint("s", i), "log-0.log"), 0))
	}
	if err != nil {
		return result{}, err
	}
	var ticked int
	return t.idleFleet(serverCommand(t.port), func() (bool, error) {
		for ; ticked < t.fleetSize(); ticked++ {
			if log, err := os.ReadFile(filepath.Join(logs, fmt.Sprint("s", ticked), "log-0.log")); !bytes.Contains(log, []byte("log : ")) {
				return false, err
			}
		}
		return true, nil
	})
}

func benthosFleet(t *trial) (result, error) {
	settings, err := t.settings("fleet.benthos.yaml")
	for i := 0; i < t.fleetSize() && err == nil; i++ {
		err = os.Link(settings, filepath.Join(t.dir, "stream"+strconv.Itoa(i)+".yaml"))
	}
	out, createErr := os.Create(t.out())
	if err = errors.Join(err, createErr); err != nil {
		return result{}, err
	}
	defer out.Close()
	return t.idleFleet(command{args: []string{"streams", "--no-api", "--set", "http.enabled=false", "--log.level", "error", "stream*.yaml"}, stdout: out},
		func() (bool, error) {
			lines, err := os.ReadFile(t.out())
			return bytes.Count(lines, []byte("\n")) >= t.fleetSize(), err
		})
}

// idleFleet gives the time until each stream has ticked, and the CPU time of the idle period that follows.
func (t *trial) idleFleet(c command, allTicked func() (bool, error)) (result, error) {
	p, err := t.start(t.binary, c)
	if err != nil {
		return result{}, err
	}
	if err := p.until("every stream ticked", allTicked); err != nil {
		return result{}, p.abandon(err)
	}
	wall, before := time.Since(p.began), cpuSoFar(p.cmd.Process)
	select {
	case <-time.After(time.Duration(float64(fleetIdle) * t.scale)):
	case <-p.done:
	}
	idle := cpuSoFar(p.cmd.Process) - before
	used, err := p.stop(t.fleetSize())
	used.wall, used.cpu = wall, idle
	return used, err
}
