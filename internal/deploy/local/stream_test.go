package local

import (
	"slices"
	"testing"

	"github.com/weir/weir/internal/plan"
)

func TestIntakeLeavesTheBodysStateAlone(t *testing.T) {
	stages := []*plan.Stage{{Apps: []*plan.App{{Label: "http"}}}, {Apps: []*plan.App{{Label: "csv"}}}}
	labels := []string{"csv", "gone", "http"}
	for _, c := range []struct {
		of     role
		stages int
		want   []string
	}{{body, 2, labels}, {intake, 2, []string{"http"}}, {intake, 1, labels}} {
		if got := resetBy(c.of, &plan.Plan{Stages: stages[:c.stages]}, labels); !slices.Equal(got, c.want) {
			t.Errorf("the role %d of %d stages resets %v, want %v", c.of, c.stages, got, c.want)
		}
	}
}
