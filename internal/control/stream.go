package control

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weir/weir/internal/deploy/local"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/secret"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/suggest"
)

// Limits of streams.
const (
	MaxStreams     = 10_000
	MaxName        = 100
	MaxDescription = 1000
)

// Platform is the name of the one place where streams run.
const Platform = "default"

const streamKind = "stream"

// A stream is what the server has been told about one. It is replaced, never changed, once it is in the map.
type stream struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Original    string `json:"original"`
	// Recipe is that of the latest release that started, or else just the definition.
	Recipe   recipe   `json:"recipe"`
	Release  int      `json:"release,omitzero"`  // its number
	Releases int      `json:"releases,omitzero"` // the highest number, failed ones included
	Deployed bool     `json:"deployed,omitzero"`
	Paused   []string `json:"paused,omitempty"`
	// Reads are the latest release's inputs from other streams, and Joins those between its own stages.
	Reads []plan.Input `json:"reads,omitempty"`
	Joins []plan.Input `json:"joins,omitempty"`

	// broken says why a deployed stream could not be planned since the server started.
	broken *local.Failure
	// secrets are those that it has run with since the server started. A file that gave one may have changed.
	secrets []string
}

// runsBy notes what must be known of a plan when it can no longer be made.
func (st *stream) runsBy(p *plan.Plan) {
	st.Reads, st.Joins = local.Inputs(p)
	st.broken, st.secrets = nil, slices.Compact(slices.Sorted(slices.Values(slices.Concat(st.secrets, p.Secrets))))
}

// A Stream is a definition, with its secrets masked.
type Stream struct {
	Name, Description string
	// Original is the definition as it was created.
	Original string
	Recipe
	// Release is the number of the current or last one, or 0.
	Release  int
	Deployed bool
	// Paused labels the apps that a user has paused. "*" is the stream.
	Paused []string
	// Status is nil unless the stream is deployed.
	Status *local.Status
}

// StreamNames returns the names of all streams, or of the deployed ones, in order.
func (s *Server) StreamNames(onlyDeployed bool) []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	names := slices.Sorted(maps.Keys(s.streams))
	return slices.DeleteFunc(names, func(name string) bool { return onlyDeployed && !s.streams[name].Deployed })
}

// Stream describes a stream and how it is doing.
func (s *Server) Stream(name string) (Stream, error) {
	st, err := s.stream(name)
	if err != nil {
		return Stream{}, err
	}
	shown := Stream{Name: name, Description: st.Description, Recipe: s.show(name, st.Recipe), Release: st.Release, Deployed: st.Deployed, Paused: st.Paused}
	if shown.Original = shown.Definition; st.Original != st.Recipe.Definition {
		shown.Original = s.show(name, recipe{Definition: st.Original}).Definition
	}
	switch {
	case st.broken != nil:
		shown.Status = &local.Status{State: store.Failed, LastFailure: st.broken}
	case st.Deployed:
		shown.Status = cmp.Or(s.deployer.Status(name), &local.Status{State: local.Starting})
	}
	return shown, nil
}

// stream returns a copy that the caller may change and save.
func (s *Server) stream(name string) (*stream, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if st := s.streams[name]; st != nil {
		return new(*st), nil
	}
	var hint string
	if len(name) <= MaxName && len(s.streams) <= 200 {
		hint = suggest.Hint(name, slices.Sorted(maps.Keys(s.streams)))
	}
	return nil, failf(NotFound, "NoSuchStreamDefinition", "there is no stream %.100q%s", name, hint)
}

// changeStream runs one change to a stream that exists.
func (s *Server) changeStream(name string, do func(*stream) error) error {
	return s.change(func() error {
		st, err := s.stream(name)
		if err != nil {
			return err
		}
		return do(st)
	})
}

// save stores a stream, with other documents, and an audit record for each action.
func (s *Server) save(actor Actor, st *stream, others []store.Document, actions ...string) error {
	if err := s.control.Write(append(others, store.Document{Kind: streamKind, Key: st.Name, Value: st}), s.audit(actor, st, actions)...); err != nil {
		return err
	}
	s.put(st)
	return nil
}

func (s *Server) put(st *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.streams[st.Name] = st
}

func (s *Server) audit(actor Actor, st *stream, actions []string) (records []store.AuditRecord) {
	shown := s.show(st.Name, st.Recipe)
	for _, action := range actions {
		data := shown.Definition
		if action == Deploy || action == Update || action == Rollback {
			data = auditData(map[string]any{"streamDefinitionDslText": shown.Definition, "deploymentProperties": shown.Properties,
				"release": st.Release, "paused": st.Paused})
		}
		records = append(records, store.AuditRecord{Actor: actor.Name, Operation: StreamOperation, Action: action, Subject: st.Name, Data: data})
	}
	return records
}

// A NewStream is a request to create one.
type NewStream struct {
	Name, Definition, Description string
	// Deploy starts it with Properties. If it cannot start, it is not created.
	Deploy     bool
	Properties map[string]string
}

// Create stores a definition. It takes over the backlog and dead letters of a destroyed stream with its name.
func (s *Server) Create(actor Actor, request NewStream) error {
	st := &stream{Name: request.Name, Description: request.Description, Original: request.Definition, Recipe: recipe{Definition: request.Definition}}
	switch {
	case !dsl.IsStreamName(st.Name) || len(st.Name) > MaxName:
		return invalidf("%.100q cannot name a stream: a name starts with a letter, and has up to %d letters, digits, '-' and '_'", st.Name, MaxName)
	case utf8.RuneCountInString(st.Description) > MaxDescription || !utf8.ValidString(st.Description):
		return failf(Invalid, "ConstraintViolation", "a description is text of at most %d characters", MaxDescription)
	}
	if err := s.check(actor, st.Name, st.Recipe.Definition); err != nil {
		return err
	}
	return s.change(func() error {
		// On a file system that ignores case, two such streams would share their files.
		for name := range s.streams {
			if strings.EqualFold(name, st.Name) {
				return failf(Conflict, "DuplicateStreamDefinition", "there is a stream %s already; update or destroy it, or choose another name", name)
			}
		}
		if len(s.streams) >= MaxStreams {
			return failf(Conflict, "TooManyStreams", "a server holds at most %d streams", MaxStreams)
		}
		adopted := store.Document{Kind: remainsKind, Key: st.Name}
		if request.Deploy {
			return s.deploy(actor, st, request.Properties, []store.Document{adopted}, Create, Deploy)
		}
		return s.save(actor, st, []store.Document{adopted}, Create)
	})
}

// check refuses a definition that no deployment properties could make run.
func (s *Server) check(actor Actor, name, definition string) error {
	r := recipe{Definition: definition}
	parsed, err := parseDefinition(name, definition)
	if err != nil {
		return err
	}
	for _, a := range parsed.Apps {
		for _, o := range a.Options {
			if s.maskOption(a.Name, o.Name, o.Value) == o.Value && strings.Contains(o.Value, secret.Mask) &&
				s.maskOption(a.Name, o.Name, strings.ReplaceAll(o.Value, secret.Mask, "x")) == o.Value {
				return invalidf("--%s of %s holds a mask, which is never stored; give the real value", o.Name, a.Label)
			}
		}
	}
	if err := r.allowed(actor); err != nil {
		return err
	}
	_, err = s.plan(name, r, true)
	return err
}

// Destroy undeploys a stream, and forgets its definition, releases, positions and state.
// Its backlog and dead letters stay for [Retention], unless purge, which may also come later.
func (s *Server) Destroy(actor Actor, name string, purge bool) error {
	return s.change(func() error {
		st, err := s.stream(name)
		if err != nil && purge && s.hasRemains(name) {
			st = &stream{Name: name}
		} else if err != nil {
			return err
		}
		left := &remains{Name: name, Until: time.Now()}
		if !purge {
			left.Until = left.Until.Add(Retention)
		}
		actions := []string{Delete}
		if st.Deployed {
			actions = []string{Undeploy, Delete}
		}
		documents := []store.Document{{Kind: streamKind, Key: name}, {Kind: releaseKind, Key: name}, {Kind: remainsKind, Key: name, Value: left}}
		if err := s.control.Write(documents, s.audit(actor, st, actions)...); err != nil {
			return err
		}
		s.mu.Lock()
		delete(s.streams, name)
		s.mu.Unlock()
		return cmp.Or(s.takeDown(st), s.clear(left))
	})
}
