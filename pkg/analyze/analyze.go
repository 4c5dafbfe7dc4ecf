// Package analyze opens a cluster or a dump of one, and diagnoses it. It only reads.
package analyze

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/diagnosis"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/source"
	"github.com/nodefit/kubectl-nodefit/internal/target"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// Snapshot is a cluster at one moment. It never changes, and is safe for concurrent use.
type Snapshot struct{ data *snapshot.Snapshot }

// OpenCluster reads a live cluster. What the user may not list becomes a gap in the diagnosis.
func OpenCluster(ctx context.Context, config *rest.Config) (*Snapshot, error) {
	return open(ctx, source.Options{Config: config})
}

// OpenFiles reads and merges whatever the command's --from takes.
func OpenFiles(ctx context.Context, paths ...string) (*Snapshot, error) {
	return open(ctx, source.Options{Files: paths})
}

// Read is OpenFiles for one stream.
func Read(ctx context.Context, r io.Reader) (*Snapshot, error) {
	return open(ctx, source.Options{Files: []string{"-"}, Stdin: r})
}

func open(ctx context.Context, options source.Options) (*Snapshot, error) {
	data, err := source.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Snapshot{data}, nil
}

// Options narrow what is reported, as the flags of the same names do. The zero value reports everything.
type Options struct {
	// Targets are in the form TYPE/NAME.
	Targets      []string
	Namespace    string
	PodSelector  string
	NodeSelector string
	Rules        []string
	SkipRules    []string
	MinSeverity  report.Severity
	// MinAge is two minutes if zero. A negative value counts every wait.
	MinAge time.Duration
	// Context goes into the kubectl commands of fixes.
	Context string
}

// Diagnose gives the same result for the same snapshot and options.
func (s *Snapshot) Diagnose(options Options) (*report.Diagnosis, error) {
	c := cluster.New(s.data)
	o := diagnosis.Options{Namespace: options.Namespace, Rules: options.Rules, SkipRules: options.SkipRules, MinSeverity: options.MinSeverity}
	o.MinAge = max(cmp.Or(options.MinAge, diagnosis.DefaultMinAge), 0)
	if options.MinSeverity != "" && !options.MinSeverity.AtLeast(report.Info) {
		return nil, fmt.Errorf("unknown severity %q: use one of info, warning, critical", options.MinSeverity)
	}
	if options.Context != "" {
		o.KubectlFlags = []string{"--context", options.Context}
		o.SourceFlags = o.KubectlFlags
	}
	var err error
	if o.PodSelector, err = selector(options.PodSelector); err != nil {
		return nil, err
	}
	if o.NodeSelector, err = selector(options.NodeSelector); err != nil {
		return nil, err
	}
	if len(options.Targets) > 0 {
		if o.Targets, err = target.Resolve(c, options.Targets, options.Namespace, ""); err != nil {
			return nil, err
		}
	}
	result, err := diagnosis.Run(c, o)
	if err != nil {
		return nil, err
	}
	return result.Diagnosis, nil
}

func selector(text string) (parsed labels.Selector, err error) {
	if text != "" {
		parsed, err = labels.Parse(text)
	}
	return parsed, err
}
