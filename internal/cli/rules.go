package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodefit/kubectl-nodefit/internal/view"
)

func newRulesCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:         "rules [ID]",
		Short:       "List the rules, or describe one",
		Example:     "  kubectl nodefit rules untolerated-taint",
		Annotations: map[string]string{readsNoSource: "true"},
		Args:        cobra.MaximumNArgs(1),
	}
	output := addOutputFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		list, err := view.Rules(args)
		if err != nil {
			return err
		}
		if output.format != formatText {
			return output.encode(e.Out, list)
		}
		page := e.page()
		list.Print(page)
		return page.Flush(e.Out)
	}
	return cmd
}
