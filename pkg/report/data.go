package report

import (
	"io"

	"github.com/nodefit/kubectl-nodefit/internal/term"
)

// WriteJSON writes the diagnosis as indented JSON.
func (d *Diagnosis) WriteJSON(w io.Writer) error { return term.WriteJSON(w, d) }

// WriteYAML writes the same fields as YAML.
func (d *Diagnosis) WriteYAML(w io.Writer) error { return term.WriteYAML(w, d) }
