package apptest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

type failing struct{ err error }

func (f failing) Read(context.Context, *app.Batch) error { return f.err }

func TestOnlyABareEOFEndsASource(t *testing.T) {
	cut := fmt.Errorf("connection cut: %w", io.EOF)
	for end, want := range map[error]error{io.EOF: nil, cut: cut} {
		if _, err := apptest.ReadAll(t.Context(), apptest.Env(t), failing{end}); !errors.Is(err, want) {
			t.Errorf("after %v, got %v", end, err)
		}
	}
}
