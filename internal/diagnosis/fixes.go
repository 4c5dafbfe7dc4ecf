package diagnosis

import (
	"slices"

	"github.com/nodefit/kubectl-nodefit/internal/change"
	"github.com/nodefit/kubectl-nodefit/internal/rule"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

func tryFixes(_ *rule.Input, findings []*finding, o Options) {
	for _, f := range findings {
		for _, fix := range f.Fixes {
			f.fixes = append(f.fixes, written(fix, o.KubectlFlags))
		}
	}
}

// written is a fix as the user sees it, before any trial.
func written(fix rule.Fix, flags []string) report.Fix {
	script := change.Write(fix.Changes, flags)
	out := report.Fix{
		Summary: fix.Summary, Kind: report.Permanent, Manual: slices.Concat(fix.Manual, script.Manual), File: fix.File,
		Commands: append([]string{}, script.Commands...), Simulation: report.NotRun, Caveats: script.Caveats,
	}
	if fix.Stopgap {
		out.Kind = report.Mitigation
	}
	if fix.GivesUp != "" {
		out.Caveats = slices.Insert(out.Caveats, 0, fix.GivesUp)
	}
	if fix.Futile != "" {
		out.Simulation, out.Outcome = report.Failed, fix.Futile
	}
	return out
}
