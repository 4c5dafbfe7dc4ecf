//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/nodefit/kubectl-nodefit/test/lab"
)

// wantOneLineError checks that the run failed with one line, which matches each pattern in any case.
func (r result) wantOneLineError(patterns ...string) {
	r.t.Helper()
	r.wantExit(2)
	if r.stdout != "" || strings.Count(r.stderr, "\n") != 1 || !strings.HasSuffix(r.stderr, "\n") {
		r.t.Fatalf("want one line on stderr and nothing on stdout:\n%s", r)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?i)" + pattern).MatchString(r.stderr) {
			r.t.Errorf("want the line to match %q:\n%s", pattern, r)
		}
	}
}

func TestNoKubeconfig(t *testing.T) {
	t.Parallel()
	// Without a kubeconfig, client-go falls back on localhost:8080 or KUBERNETES_MASTER. Setting
	// the latter brings a regression to this server, and not to whatever owns that port.
	fallback := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("with no kubeconfig, the plugin asked the default server for %s", r.URL)
		http.NotFound(w, r)
	}))
	defer fallback.Close()
	s := offlineShell(t)
	s.env = append(s.env, "KUBERNETES_MASTER="+fallback.URL)

	s.nodefit("diagnose").wantOneLineError("kubeconfig", "--from|--demo")
}

func TestUnreachableServer(t *testing.T) {
	t.Parallel()
	gone := httptest.NewTLSServer(http.NotFoundHandler())
	gone.Close()
	shellWith(t, &rest.Config{Host: gone.URL, BearerToken: "unused"}).
		nodefit("diagnose").wantOneLineError(regexp.QuoteMeta(gone.Listener.Addr().String()), "reach|refused", "check|--from")
}

func TestExpiredToken(t *testing.T) {
	t.Parallel()
	config := stuckCluster(t).RESTConfig(lab.Admin)
	// The server answers an expired token and an unknown one with the same 401.
	config.BearerToken = "no-longer-valid"
	shellWith(t, config).nodefit("diagnose").wantOneLineError("expired|credentials", "log ?in|sign in|renew|refresh")
}

func TestMissingTarget(t *testing.T) {
	t.Parallel()
	cluster := stuckCluster(t)
	for _, command := range []string{"diagnose", "explain"} {
		t.Run(command, func(t *testing.T) {
			shellAs(t, cluster, lab.Admin).nodefit(command, "-n", healthyNamespace, "deployment/webb").
				wantOneLineError(`\bwebb\b`, `\b`+workloadName+`\b`)
		})
	}
}

func TestUnusableFile(t *testing.T) {
	t.Parallel()
	dump := shellAs(t, stuckCluster(t), lab.Admin).kubectl("get", "nodes,pods", "-A", "-o", "json").wantExit(0).stdout
	const truncated, noObjects = "truncated|cut (off|short)|ends", "no Kubernetes objects"
	for _, file := range []struct{ name, content, cause string }{
		{"zero-bytes.json", "", "empty"},
		{"half.json", dump[:len(dump)/2], truncated},
		{"package.json", `{"name": "shop", "version": "1.0.0"}`, noObjects},
		{"values.yaml", "replicas: 3\nimage:\n  tag: latest\n", noObjects},
		{"notes.txt", "Remember to water the plants.\n", noObjects},
	} {
		t.Run(file.name, func(t *testing.T) {
			s := offlineShell(t)
			s.writeFile(file.name, file.content)
			s.nodefit("diagnose", "--from", file.name).wantOneLineError(regexp.QuoteMeta(file.name), file.cause, "kubectl|again")
		})
	}
}

func TestMissingFile(t *testing.T) {
	t.Parallel()
	offlineShell(t).nodefit("diagnose", "--from", "absent.json").wantOneLineError(`absent\.json`, "no such file|not exist|not found")
}
