package main

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/weir/weir/internal/dsl"
)

const ticks = "time --fixed-delay=60s | transform --expression=payload.toUpperCase() | log"

const askEvery = 20 * time.Millisecond

func serverCommand(port int) command {
	return command{args: []string{"server", "--data-dir", "data", "--port", strconv.Itoa(port)}}
}

// onServer is a load that goes through the REST API of a new server.
func onServer(phase string, load func(*trial, *process) (result, error)) entrant {
	return entrant{program: "weir", phase: phase, run: func(t *trial) (result, error) { return t.serve(serverCommand, load) }}
}

// call sends a form, or with none asks for JSON and decodes it into reply.
func (t *trial) call(path string, form url.Values, reply any) (err error) {
	var response *http.Response
	if form != nil {
		response, err = http.PostForm("http://"+t.address()+path, form)
	} else {
		response, err = http.Get("http://" + t.address() + path)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil || response.StatusCode >= 300:
		return errors.Join(err, fmt.Errorf("%s: %s %s", path, response.Status, body))
	case reply != nil:
		return json.Unmarshal(body, reply)
	}
	return nil
}

func (t *trial) deploy(name, definition string) error {
	return t.call("/streams/definitions", url.Values{"name": {name}, "definition": {definition}, "deploy": {"true"}}, nil)
}

func firstAnswer(t *trial, p *process) (result, error) {
	err := t.call("/about", nil, nil)
	return result{records: 1, wall: time.Since(p.began)}, err
}

func firstRecord(t *trial, p *process) (result, error) {
	if err := t.call("/about", nil, nil); err != nil {
		return result{}, err
	}
	began := time.Now()
	if err := t.deploy("ticks", "time | transform --expression=payload.toUpperCase() | file --path="+outName); err != nil {
		return result{}, err
	}
	err := p.until("the first record", func() (bool, error) {
		info, err := os.Stat(filepath.Join(t.dir, outName))
		return err == nil && info.Size() > 0, nil
	})
	return result{records: 1, wall: time.Since(began)}, err
}

// streamOnServer times a pipeline from its deployment to its end, and the requests that ask how it is doing.
func streamOnServer(middle string) func(*trial, *process) (result, error) {
	return func(t *trial, p *process) (result, error) {
		began := time.Now()
		if err := t.deploy("s", "file --path="+dsl.Quote(t.in)+middle+" | out: file --path="+outName); err != nil {
			return result{}, err
		}
		var latencies []time.Duration
		err := p.until("the stream finished", func() (bool, error) {
			var page struct {
				Embedded map[string][]struct {
					State string `json:"state"`
				} `json:"_embedded"`
			}
			asked := time.Now()
			err := t.call("/runtime/streams/s", nil, &page)
			latencies = append(latencies, time.Since(asked))
			time.Sleep(askEvery) // the client shares the cores, and is not the load
			return err == nil && page.Embedded["streamStatusResourceList"][0].State == "finished", err
		})
		slices.Sort(latencies)
		return result{records: t.records, wall: time.Since(began), p99: latencies[len(latencies)*99/100]}, err
	}
}
