package engine

import (
	"io"
	"log/slog"
	"os"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// A Host runs plans side by side on one store, and starts and stops each by itself. A destination that
// comes from outside a hosted run never ends. Any goroutine may call a host.
type Host interface {
	// Runs chooses the stages of the plan that belong to this run.
	Runs(*plan.Stage) bool
	// Share returns how many readers of a group's records other runs have, and how many of those come first.
	Share(plan.Input) (others, before int)
	// Tapped reports whether another run reads the destination stream.label just now.
	Tapped(destination string) bool
	LimitsOf(destination string) plan.Limits
	// Output returns an app's log and standard output.
	Output(label string, instance int) (*slog.Logger, io.Writer)
	// Socket is [app.Env.Socket].
	Socket(address string, open func() (*os.File, error)) (*os.File, error)
	// Observe sees what an app emits, or what a sink has taken. It must neither wait nor keep the records.
	Observe(label string, records []app.Record)
	// Report is told each change of a stage's state, with the cause if there is one.
	Report(stage *plan.Stage, instance int, state store.State, cause error)
}

// alone is the host of a run that has its store to itself.
type alone struct{ *Run }

func (alone) Runs(*plan.Stage) bool                       { return true }
func (alone) Share(plan.Input) (others, before int)       { return 0, 0 }
func (alone) Tapped(string) bool                          { return false }
func (alone) Observe(string, []app.Record)                {}
func (alone) Report(*plan.Stage, int, store.State, error) {}

func (a alone) LimitsOf(destination string) plan.Limits      { return a.plan.LimitsOf(destination) }
func (a alone) Output(string, int) (*slog.Logger, io.Writer) { return a.Log, a.Stdout }

func (alone) Socket(_ string, open func() (*os.File, error)) (*os.File, error) { return open() }
