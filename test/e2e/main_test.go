//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The versions that scripts/install-tools.sh installs.
const (
	newestVersion = "1.34.3"
	middleVersion = "1.25.3"
	oldestVersion = "1.17.5"
)

var (
	toolsDir  = os.Getenv("NODEFIT_TOOLS")
	pluginDir string
)

func TestMain(m *testing.M) {
	// Returning passes on the result of m.Run.
	if err := runSuite(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runSuite(m *testing.M) (err error) {
	// A skip would let a broken CI set-up pass for a green one.
	if !filepath.IsAbs(toolsDir) {
		return errors.New("set NODEFIT_TOOLS to the absolute path that scripts/install-tools.sh prints")
	}
	if pluginDir, err = os.MkdirTemp("", "nodefit-plugin-"); err != nil {
		return err
	}
	defer os.RemoveAll(pluginDir)

	build := exec.Command("go", "build", "-o", pluginDir, "../../cmd/kubectl-nodefit")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as released: one test runs it without libraries
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the plugin: %w\n%s", err, out)
	}
	m.Run()
	return stopStuckCluster()
}

func binDir(version string) string {
	return filepath.Join(toolsDir, "kubernetes", version, "bin")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
