package view_test

import (
	"flag"
	"os"
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/view"
)

var update = flag.Bool("update", false, "rewrite the generated page")

func TestRulesPageIsCurrent(t *testing.T) {
	const path = "../../docs/rules.md"
	list, err := view.Rules(nil)
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, []byte(list.Markdown()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != list.Markdown() {
		t.Errorf("%s is out of date (%v): run go test ./internal/view -update", path, err)
	}
}
