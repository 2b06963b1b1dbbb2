// Package auth decides who sent a request to the server, and with which roles.
package auth

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
)

// A Role is one right. None implies another.
type Role string

// Data Flow's roles, and one of weir's own.
const (
	View     Role = "ROLE_VIEW"
	Create   Role = "ROLE_CREATE"
	Deploy   Role = "ROLE_DEPLOY"
	Modify   Role = "ROLE_MODIFY"
	Destroy  Role = "ROLE_DESTROY"
	Manage   Role = "ROLE_MANAGE"
	Schedule Role = "ROLE_SCHEDULE"
	// Code is the right to register code, to start processes, and to use env: and file: placeholders.
	Code Role = "ROLE_CODE"
)

// Roles returns every role.
func Roles() []Role { return []Role{View, Create, Deploy, Modify, Destroy, Manage, Schedule, Code} }

// Word is the role as users type it: view for ROLE_VIEW.
func (r Role) Word() string { return strings.ToLower(strings.TrimPrefix(string(r), "ROLE_")) }

// Words spells roles as users type them.
func Words(roles []Role) (words []string) {
	for _, role := range roles {
		words = append(words, role.Word())
	}
	return words
}

// ParseRole reads view or ROLE_VIEW, in any case.
func ParseRole(text string) (Role, error) {
	for _, role := range Roles() {
		if strings.EqualFold(text, role.Word()) || strings.EqualFold(text, string(role)) {
			return role, nil
		}
	}
	words := Words(Roles())
	return "", fmt.Errorf("%q is none of the roles %s%s", text, strings.Join(words, ", "), suggest.Hint(text, words))
}

// An Identity is the sender of a request. On a server without authentication it has every role and no name.
type Identity struct {
	Name          string
	Roles         []Role
	Authenticated bool
}

// Has reports whether the identity holds the role.
func (i Identity) Has(role Role) bool { return slices.Contains(i.Roles, role) }

type identityKey struct{}

// With returns a context that carries an identity.
func With(ctx context.Context, identity Identity) context.Context {
	return context.WithValue(ctx, identityKey{}, identity)
}

// From returns the identity that a Guard found, or else one with no roles.
func From(ctx context.Context) Identity {
	identity, _ := ctx.Value(identityKey{}).(Identity)
	return identity
}
