package cli_test

import (
	"strings"
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
)

func TestPrintedCommandsKeepTheUserAndNoCredential(t *testing.T) {
	c := clustertest.New(t)
	c.Node("n").Taint("team=a:NoSchedule")
	c.Deployment("shop/web").Pending(1)
	const as = "--as ops --as-uid 7 --as-group one --as-group two --as-user-extra reason=incident"
	run := c.Live(strings.Fields("diagnose -o json --token hunter2 " + as)...)
	run.Diagnosis().One("untolerated-taint").Advises(as + " -n shop patch")
	if strings.Contains(run.Stdout, "hunter2") {
		t.Errorf("the token is printed:\n%s", run.Stdout)
	}
}
