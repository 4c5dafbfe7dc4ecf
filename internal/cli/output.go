package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// The formats that every command writes.
const (
	formatText = "text"
	formatJSON = "json"
	formatYAML = "yaml"
)

// outputFlag is -o. It refuses an unknown format as the flags are parsed, before anything is read.
type outputFlag struct {
	format  string
	allowed []string
}

// addOutputFlag gives a command -o, with any formats of its own.
func addOutputFlag(cmd *cobra.Command, more ...string) *outputFlag {
	o := &outputFlag{format: formatText, allowed: append([]string{formatText, formatJSON, formatYAML}, more...)}
	cmd.Flags().VarP(o, "output", "o", "One of "+strings.Join(o.allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(o.allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return o
}

func (o *outputFlag) String() string { return o.format }
func (o *outputFlag) Type() string   { return "FORMAT" }

func (o *outputFlag) Set(format string) error {
	if !slices.Contains(o.allowed, format) {
		return fmt.Errorf("use one of %s", strings.Join(o.allowed, ", "))
	}
	o.format = format
	return nil
}

// encode writes a document as JSON or YAML. Nil lists and maps come out empty, never null.
func (o *outputFlag) encode(w io.Writer, document any) error {
	text, err := json.Marshal(document, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	if text = append(text, '\n'); o.format == formatYAML {
		if text, err = yaml.JSONToYAML(text); err != nil {
			return err
		}
	}
	_, err = w.Write(text)
	return err
}
