//go:build e2e

package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/nodefit/kubectl-nodefit/test/lab"
)

// A GET can act too, through these subresources.
var notAPlainRead = regexp.MustCompile(`(?i)/(secrets|exec|attach|portforward|proxy)(/|$)`)

func TestEveryCommandOnlyReads(t *testing.T) {
	t.Parallel()
	s, requests := shellBehindProxy(t, stuckCluster(t))
	s.writeFile("web.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "+image+"}]}}")
	reading := map[string][]string{
		"diagnose": {"--min-age 0s --all", "-n tainted deployment/web -o json"},
		"explain":  {"-n tainted deployment/web", "-f web.yaml"},
		"nodes":    {""},
		"simulate": {"--drain general-0 --untaint pool=batch:dedicated", "-f web.yaml"},
		"snapshot": {"saved.json.gz --logs"},
	}
	offline := map[string][]string{"completion": {"bash"}, "options": {""}, "rules": {""}, "version": {""}}

	// The list comes from the product, so that a new command cannot go untested.
	_, list, _ := strings.Cut(s.nodefit("--help").wantExit(0).stdout, "Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for line := range strings.SplitSeq(list, "\n") {
		command := strings.Fields(line)[0]
		if reading[command] == nil && offline[command] == nil {
			t.Errorf("add a use of %s to this test", command)
		}
		for _, args := range append(reading[command], offline[command]...) {
			requests.Store(0)
			s.nodefit(strings.Fields(command + " " + args)...).wantExit(0)
			if sent := requests.Load(); (sent > 0) != (reading[command] != nil) {
				t.Errorf("%s %s sent %d requests", command, args, sent)
			}
		}
	}
}

// shellBehindProxy reaches the cluster as its admin, through a proxy that counts requests and fails the test on any but a read.
func shellBehindProxy(t *testing.T, cluster *lab.Cluster) (*shell, *atomic.Int64) {
	t.Helper()
	server, err := url.Parse(cluster.Server)
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(server)
	forward.Transport, err = rest.TransportFor(cluster.RESTConfig(lab.Admin))
	must(t, err)

	var requests atomic.Int64
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Method != http.MethodGet || r.Header.Get("Upgrade") != "" || notAPlainRead.MatchString(r.URL.Path) {
			t.Errorf("the product sent %s %s", r.Method, r.URL)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)

	config := cluster.RESTConfig(lab.Admin)
	config.Host, config.CAData = proxy.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	return shellWith(t, config), &requests
}
