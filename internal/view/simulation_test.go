package view_test

import (
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/source"
	"github.com/nodefit/kubectl-nodefit/internal/view"
)

// The command's own budget takes too long to spend in a test.
func TestASimulationOutOfStepsIsNotComplete(t *testing.T) {
	demo, err := source.Open(t.Context(), source.Options{Demo: true})
	if err != nil {
		t.Fatal(err)
	}
	m, err := view.NewScenario(cluster.New(demo)).Simulate("", 1)
	if err != nil || m.Finished || m.Complete || len(m.Unknown) != 1 {
		t.Errorf("got %+v, %v", m, err)
	}
}
