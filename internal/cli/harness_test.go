package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/nodefit/kubectl-nodefit/internal/cli"
	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
)

// outcome is what a user sees of one run.
type outcome struct {
	t              *testing.T
	code           int
	stdout, stderr string
}

// nodefit runs a command line in process, at 80 columns.
func nodefit(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	t.Setenv("COLUMNS", "80")
	run := clustertest.Run(t, []byte(stdin), args...)
	return outcome{t, run.Code, run.Stdout, run.Stderr}
}

func (o outcome) succeeded() outcome {
	o.t.Helper()
	if o.code != cli.ExitOK || o.stderr != "" {
		o.t.Fatalf("exit %d, stderr %q", o.code, o.stderr)
	}
	return o
}

// says ignores how the text is wrapped and aligned.
func (o outcome) says(phrases ...string) outcome {
	o.t.Helper()
	flowing := strings.Join(strings.Fields(o.succeeded().stdout), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flowing, phrase) {
			o.t.Errorf("no %q in:\n%s", phrase, o.stdout)
		}
	}
	return o
}

func (o outcome) failsWith(phrase string) {
	o.t.Helper()
	if o.code != cli.ExitError || o.stdout != "" || strings.Count(o.stderr, "\n") != 1 || !strings.Contains(o.stderr, phrase) {
		o.t.Errorf("want exit 2 and one line with %q; got exit %d, stdout %q, stderr %q", phrase, o.code, o.stdout, o.stderr)
	}
}

func decoded[T any](o outcome) T {
	o.t.Helper()
	var document T
	if err := json.Unmarshal([]byte(o.succeeded().stdout), &document); err != nil {
		o.t.Fatal(err)
	}
	return document
}

// yamlFile writes documents to a temporary file.
func yamlFile(t *testing.T, documents ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "objects.yaml")
	if err := os.WriteFile(path, []byte(strings.Join(documents, "\n---\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
