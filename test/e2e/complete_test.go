//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestCompletionListsOneKind(t *testing.T) {
	t.Parallel()
	cluster := stuckCluster(t)
	for line, want := range map[string]struct{ offer, path string }{
		"diagnose -n tai":             {"tainted", "/api/v1/namespaces"},
		"nodes general-0":             {"general-0", "/api/v1/nodes"},
		"explain -n tainted deploy/w": {"deploy/web", "/apis/apps/v1/namespaces/tainted/deployments"},
	} {
		s, proxy := shellBehindProxy(t, cluster, forwardAll)
		run := s.nodefit(strings.Fields("__complete " + line)...).wantExit(0)
		if run.stdout != want.offer+"\n:4\n" || !slices.Equal(proxy.requests(), []string{want.path}) {
			t.Errorf("want %+v, got the requests %v and:\n%s", want, proxy.requests(), run)
		}
	}
}
