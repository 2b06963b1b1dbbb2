package control

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/secret"
	"github.com/weir/weir/internal/store"
)

const (
	appKind = "app"
	// BuiltIn is the version of every built-in app, and the scheme of its URI.
	BuiltIn = "builtin"
)

// A Registration names an app's artifact.
type Registration struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	Version     string `json:"version"` // taken from the URI if empty
	URI         string `json:"uri"`
	MetadataURI string `json:"metadataUri,omitempty"`
	BootVersion string `json:"bootVersion"` // "2" if empty
}

// An App is one version of an app in the registry.
type App struct {
	Registration
	Default bool
	// Declaration is nil unless the app is built in.
	Declaration *app.Declaration
}

// A registration is an app as it is stored. A built-in app is the default unless a registration is.
type registration struct {
	Registration
	Default bool `json:"default"`
}

func (r Registration) key() string { return r.Type + "/" + r.Name + "/" + r.Version }
func (r Registration) id() string  { return r.Type + ":" + r.Name }

// Apps returns every version of every app, by type, name and version.
func (s *Server) Apps() []App {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var apps []App
	replaced := map[string]bool{}
	for _, r := range s.apps {
		apps = append(apps, r.view())
		replaced[r.id()] = replaced[r.id()] || r.Default
	}
	for _, d := range s.Catalogue {
		apps = append(apps, builtIn(d, !replaced[string(d.Type)+":"+d.Name]))
	}
	slices.SortFunc(apps, func(a, b App) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return apps
}

func builtIn(d *app.Declaration, isDefault bool) App {
	return App{Registration{Type: string(d.Type), Name: d.Name, Version: BuiltIn, URI: BuiltIn + ":" + d.Name, BootVersion: "2"}, isDefault, d}
}

func (r *registration) view() App {
	a := App{Registration: r.Registration, Default: r.Default}
	a.URI, a.MetadataURI = maskURL(a.URI), maskURL(a.MetadataURI)
	return a
}

func maskURL(text string) string { return secret.Masker(secret.InURL(text))(text) }

// App returns a version of an app, or its default one if version is empty.
func (s *Server) App(kind, name, version string) (App, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	replaced := false
	for _, r := range s.apps {
		if r.Type != kind || r.Name != name {
			continue
		}
		if replaced = replaced || r.Default; r.Version == version || version == "" && r.Default {
			return r.view(), nil
		}
	}
	if d, err := s.Catalogue.Find(name, app.Type(kind)); err == nil && (version == "" || version == BuiltIn) {
		return builtIn(d, !replaced), nil
	}
	return App{}, failf(NotFound, "NoSuchAppRegistration", "no %s %q is registered with %s", kind, name, versionText(version))
}

func versionText(version string) string {
	if version == "" {
		return "a default version"
	}
	return "the version " + version
}

// Usable returns the apps that definitions can name: the default version of each.
func (s *Server) Usable() plan.Catalogue {
	s.mu.RLock()
	defer s.mu.RUnlock()
	catalogue := slices.Clone(s.Catalogue)
	for _, r := range s.apps {
		if r.Default {
			catalogue = with(catalogue, r.view().declaration())
		}
	}
	return catalogue
}

func with(catalogue plan.Catalogue, d *app.Declaration) plan.Catalogue {
	return append(slices.DeleteFunc(catalogue, func(other *app.Declaration) bool { return other.Type == d.Type && other.Name == d.Name }), d)
}

func (a App) declaration() *app.Declaration {
	if a.Declaration != nil {
		return a.Declaration
	}
	return app.Foreign(app.Type(a.Type), a.Name, fmt.Errorf("%s is registered as %s, and this weir runs only its built-in apps", a.Name, a.URI))
}

// Register adds versions of apps, all or none, and returns those that it saved. The first version of an app is its
// default. With force a version that exists is replaced. Otherwise it is skipped if skipExisting, or else an error.
func (s *Server) Register(actor Actor, apps []Registration, force, skipExisting bool) (saved []App, err error) {
	if !actor.MayRunCode {
		return nil, failf(Forbidden, "AccessDenied", "registering an app needs the right to register code, ROLE_CODE")
	}
	err = s.change(func() error {
		known, changed := map[string]bool{}, map[string]*registration{}
		for _, a := range s.Apps() {
			known[a.id()] = known[a.id()] || a.Default
		}
		for _, given := range apps {
			r := &registration{Registration: given}
			if err := r.complete(); err != nil {
				return err
			}
			if old := cmp.Or(changed[r.key()], s.apps[r.key()]); old != nil && !force {
				if skipExisting {
					continue
				}
				return failf(Conflict, "AppAlreadyRegistered", "the %s %s is registered with the version %s already; force replaces it", r.Type, r.Name, r.Version)
			} else if old != nil {
				r.Default = old.Default
			}
			r.Default = r.Default || !known[r.id()]
			known[r.id()], changed[r.key()], saved = true, r, append(saved, r.view())
		}
		if len(s.apps)+len(changed) > MaxApps {
			return failf(Conflict, "TooManyApps", "a server holds at most %d versions of apps", MaxApps)
		}
		return s.saveApps(actor, Create, changed)
	})
	return saved, err
}

// SetDefault makes a version the one that definitions get. Running streams keep theirs until they are updated.
func (s *Server) SetDefault(actor Actor, kind, name, version string) error {
	return s.change(func() error {
		chosen, err := s.App(kind, name, version)
		if err != nil {
			return err
		}
		changed := map[string]*registration{}
		for key, r := range s.apps {
			if isChosen := key == chosen.key(); r.id() == chosen.id() && r.Default != isChosen {
				changed[key] = &registration{r.Registration, isChosen}
			}
		}
		return s.saveApps(actor, Update, changed)
	})
}

// Unregister removes a version of an app, or its default one if version is empty.
func (s *Server) Unregister(actor Actor, kind, name, version string) error {
	return s.change(func() error {
		a, err := s.App(kind, name, version)
		if err != nil {
			return err
		} else if a.Declaration != nil {
			return failf(Conflict, "UnregisterApp", "the %s %s is built in; to use another, register it and make its version the default", kind, name)
		}
		return s.saveApps(actor, Delete, map[string]*registration{a.key(): nil})
	})
}

// UnregisterAll leaves only the built-in apps.
func (s *Server) UnregisterAll(actor Actor) error {
	return s.change(func() error {
		changed := map[string]*registration{}
		for key := range s.apps {
			changed[key] = nil
		}
		return s.saveApps(actor, Delete, changed)
	})
}

// saveApps stores registrations by key. Nil removes one.
func (s *Server) saveApps(actor Actor, action string, changed map[string]*registration) error {
	var documents []store.Document
	var audit []store.AuditRecord
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		document := store.Document{Kind: appKind, Key: key}
		if r := changed[key]; r != nil {
			document.Value = r
		}
		a := cmp.Or(changed[key], s.apps[key]).view()
		documents = append(documents, document)
		audit = append(audit, store.AuditRecord{Actor: actor.Name, Operation: AppOperation, Action: action, Subject: a.Name,
			Data: auditData(registration{a.Registration, a.Default})})
	}
	if err := s.control.Write(documents, audit...); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.apps, changed)
	maps.DeleteFunc(s.apps, func(_ string, r *registration) bool { return r == nil })
	return nil
}
