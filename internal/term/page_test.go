package term_test

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/nodefit/kubectl-nodefit/internal/term"
)

func TestLongCommandFitsAndRunsAsCopied(t *testing.T) {
	words := slices.Concat([]string{"kubectl", "-n", "shop", "delete", "pod"}, slices.Repeat([]string{"web-6b67fbc69-ssjg6"}, 9),
		[]string{"--overwrite", "--context", "it's a -name", "-p", `{"a": "b c"}`})
	for width := 40; width <= 100; width++ {
		var text strings.Builder
		page := term.NewPage(width, false)
		page.Command(2, term.Command(words...))
		if err := page.Flush(&text); err != nil {
			t.Fatal(err)
		}
		if got, err := shell.Fields(text.String(), nil); err != nil || !slices.Equal(got, words) {
			t.Fatalf("a shell reads %q (%v) in:\n%s", got, err, &text)
		}
		for line := range strings.SplitSeq(text.String(), "\n") {
			if len(line) > width || strings.HasSuffix(line, `--context \`) || strings.HasSuffix(line, `-p \`) {
				t.Fatalf("too wide for %d, or a flag is parted from its value:\n%s", width, &text)
			}
		}
	}
}
