package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/nodefit/kubectl-nodefit/internal/term"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// A release sets these with the linker's -X flag.
var version, commit string

type versionInfo struct {
	Kind          string `json:"kind"`
	SchemaVersion string `json:"schemaVersion"`
	Version       string `json:"version"`
	Commit        string `json:"commit,omitempty"`
	GoVersion     string `json:"goVersion"`
	Platform      string `json:"platform"`
}

func newVersionCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:         "version",
		Short:       "Print the plugin's version",
		Annotations: map[string]string{readsNoSource: "true"},
		Args:        noArguments,
	}
	output := addOutputFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		info := currentVersion()
		return write(e, output, currentVersion, func(p *term.Page) {
			p.Verbatim(0, fmt.Sprintf("%s %s (%s, %s)", programName, info.Version, info.GoVersion, info.Platform))
		})
	}
	return cmd
}

// currentVersion falls back on what "go install" and "go build" record.
func currentVersion() versionInfo {
	info := versionInfo{
		Kind: "Version", SchemaVersion: report.SchemaVersion, Version: version, Commit: commit,
		GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		info.Version = cmp.Or(info.Version, build.Main.Version)
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				info.Commit = cmp.Or(info.Commit, setting.Value)
			}
		}
	}
	info.Version = cmp.Or(info.Version, "(devel)")
	return info
}
