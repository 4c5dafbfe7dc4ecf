package cli

import (
	"errors"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// selectorFlag is a label selector, nil until given.
type selectorFlag struct{ labels.Selector }

func (s *selectorFlag) Type() string { return "SELECTOR" }

func (s *selectorFlag) String() string {
	if s.Selector == nil {
		return ""
	}
	return s.Selector.String()
}

func (s *selectorFlag) Set(text string) (err error) {
	s.Selector, err = labels.Parse(text)
	return err
}

// severityFlag is a severity, empty until given.
type severityFlag struct{ report.Severity }

func (s *severityFlag) Type() string   { return "SEVERITY" }
func (s *severityFlag) String() string { return string(s.Severity) }

func (s *severityFlag) Set(text string) error {
	if s.Severity = report.Severity(text); !s.AtLeast(report.Info) {
		return errors.New("use one of info, warning, critical")
	}
	return nil
}

// exit is the result of --fail-on, which is never green while blind.
func (s *severityFlag) exit(worst report.Severity, complete bool) error {
	switch {
	case s.Severity == "":
		return nil
	case worst.AtLeast(s.Severity):
		return exitError{code: ExitFindings}
	case !complete:
		return exitError{code: ExitIncomplete, reason: "--fail-on was not met, but nodes or pods could not be read whole"}
	}
	return nil
}
