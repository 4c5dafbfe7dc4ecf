package lab

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// releaseIn asks the binary, because the flags that start a server depend on its version.
func releaseIn(ctx context.Context, binDir string) (*version.Version, error) {
	out, err := exec.CommandContext(ctx, filepath.Join(binDir, "kube-apiserver"), "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("no usable kube-apiserver (scripts/install-tools.sh installs it): %w", err)
	}
	return version.ParseGeneric(strings.TrimPrefix(strings.TrimSpace(string(out)), "Kubernetes "))
}
