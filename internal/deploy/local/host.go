package local

import (
	"io"
	"log/slog"
	"os"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

var _ engine.Host = (*part)(nil)

func (p *part) Runs(stage *plan.Stage) bool { return roleOf(stage) == p.role }

func (p *part) Share(input plan.Input) (others, before int) {
	for _, reader := range p.deployer.wiring.Load().readers[input] {
		if reader.stream == p.stream {
			before = others
		} else {
			others += reader.instances
		}
	}
	return others, before
}

func (p *part) Tapped(destination string) bool { return p.deployer.wiring.Load().read[destination] }

func (p *part) LimitsOf(destination string) plan.Limits {
	if limits, ok := p.deployer.wiring.Load().limits[destination]; ok {
		return limits
	}
	return defaultLimits
}

func (p *part) Output(label string, instance int) (*slog.Logger, io.Writer) {
	file := &logFile{p.stream, p.deployer.LogFile(p.name, label, instance)}
	return slog.New(slog.NewTextHandler(file, nil)), file
}

func (p *part) Socket(address string, open func() (*os.File, error)) (*os.File, error) {
	return p.sockets.claim(address, open)
}

func (p *part) Observe(label string, records []app.Record) { p.peeks.show(label, records) }

func (p *part) Report(stage *plan.Stage, instance int, state store.State, cause error) {
	if p.health.set(stage.End().Label, instance, state); cause != nil {
		p.fail(cause)
	}
}
