package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newOptionsCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:         "options",
		Short:       "List the connection flags that every command takes",
		Annotations: map[string]string{readsNoSource: "true"},
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			rare := flagsWhere(cmd.Root().PersistentFlags(), func(f *pflag.Flag) bool { return !everyday(f) })
			_, err := fmt.Fprintf(e.Out, "Every command takes these flags, as kubectl does:\n\n%s", rare.FlagUsagesWrapped(e.width()))
			return err
		},
	}
}
